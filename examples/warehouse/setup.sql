-- The table that this example expects to find.
CREATE SCHEMA erp;
CREATE TABLE erp.stock (sku text, on_hand integer, counted_at timestamptz);
INSERT INTO erp.stock VALUES ('BOLT-8', 1200, now()), ('NUT-8', 0, now() - INTERVAL '3 days');
