create table if not exists store (
  store_id integer primary key,
  name     text not null
);

create table if not exists taking (
  day      text not null,
  store_id integer not null,
  amount   decimal_text(9,2) not null
);

create table if not exists etl_event (
  run     integer not null,
  kind    text not null,
  step    text not null,
  message text not null
);
