create table sale (
  id integer primary key,
  day date not null,
  customer varchar(20) not null,
  amount decimal(12,2) not null,
  region varchar(10) not null,
  batch integer not null,
  lineage integer not null
);
create table day_loaded (day date not null, sales integer not null);
create table night (sales integer not null, files text not null, started datetime not null);
