-- What dimension.pkg does, as it is written by hand for one row to a key.
begin;
create temporary table stage (id bigint, name text, email text, city text, segment integer);
\copy stage from 'dimension.csv' (format csv, header)
analyze stage (id);

update dim_customer d set name = s.name, email = s.email
from stage s where d.id = s.id and (d.name, d.email) is distinct from (s.name, s.email);

update dim_customer d set valid_to = '2025-03-04', is_current = false
from stage s where d.id = s.id and d.is_current and (d.city, d.segment) is distinct from (s.city, s.segment);

insert into dim_customer (id, name, email, city, segment, valid_from, is_current)
select id, name, email, city, segment, '2025-03-04', true
from stage s where not exists (select from dim_customer d where d.id = s.id and d.is_current);
commit;
