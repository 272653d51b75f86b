select 1 as __key, "north" as depot, 48000 as km
union all
select 2, "south", 212000
