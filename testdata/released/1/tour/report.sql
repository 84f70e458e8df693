create table note (text text not null);
select count(*), max(day) from line
