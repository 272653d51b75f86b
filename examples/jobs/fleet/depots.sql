select depot, count(*) as vans from gold.fleet_vans group by all
