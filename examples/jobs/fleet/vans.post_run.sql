select "warning" as __action, concat("van ", __key, " is due for replacement") as __message
from gold.fleet_vans
where km > 200000
