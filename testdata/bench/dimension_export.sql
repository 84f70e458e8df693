-- Of each hundred customers, six have moved, three have a new address for mail, and one is new.
\o dimension.csv
copy (
  select case when n % 100 = 9 then n + :rows else n end as id, 'Customer ' || n as name,
    case when n % 100 between 6 and 8 then 'new' else 'user' end || n || '@example.com' as email,
    'City ' || (n + (n % 100 < 6)::int) % 977 as city, n % 7 as segment
  from generate_series(1, :rows) n
) to stdout (format csv, header);
