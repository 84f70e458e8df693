create table if not exists dim_customer (
  customer_key integer generated always as identity primary key,
  customer_id integer not null,
  name varchar(100) not null,
  city varchar(100) not null,
  joined_on date null,
  valid_from date not null,
  valid_to date not null,
  is_current boolean not null,
  is_inferred boolean not null,
  unique (customer_id, valid_from)
);

create table if not exists fact_sale (
  sale_id bigint primary key,
  sold_on date not null,
  customer_key integer not null,
  amount decimal(9,2) not null,
  foreign key (customer_key) references dim_customer (customer_key)
);
