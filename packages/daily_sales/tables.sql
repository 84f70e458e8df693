create table if not exists customer (
  id     integer primary key,
  name   text not null,
  region text not null
);

-- SQLite would turn a numeric column's 19.99 into a float, but keeps a decimal_text digit for digit.
create table if not exists fact_sale (
  order_id    integer primary key,
  order_date  text not null,
  customer_id integer not null references customer,
  qty         integer not null,
  unit_price  decimal_text(9,2) not null,
  discount    decimal_text(4,2),
  region      text not null,
  amount      decimal_text(18,2) not null
);

create table if not exists etl_error (
  logged_at text not null default current_timestamp,
  step      text not null,
  message   text not null
);

insert or ignore into customer (id, name, region) values
  (1, 'Customer 1', 'north'),
  (2, 'Customer 2', 'south'),
  (3, 'Customer 3', 'Île-de-France'),
  (4, 'Customer 4', 'Bayern'),
  (5, 'Customer 5', 'Kantō');

-- Each run loads the whole inbox, so it starts from no facts.
delete from fact_sale;
