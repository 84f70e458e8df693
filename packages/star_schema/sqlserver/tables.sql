if object_id('dim_customer') is null
create table dim_customer (
  customer_key integer identity primary key,
  customer_id integer not null,
  name nvarchar(100) not null,
  city nvarchar(100) not null,
  joined_on date null,
  valid_from date not null,
  valid_to date not null,
  is_current bit not null,
  is_inferred bit not null,
  unique (customer_id, valid_from)
);

if object_id('fact_sale') is null
create table fact_sale (
  sale_id bigint primary key,
  sold_on date not null,
  customer_key integer not null,
  amount decimal(9,2) not null,
  foreign key (customer_key) references dim_customer (customer_key)
);
