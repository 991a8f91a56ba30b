alarming(Log) :- adjacent(Log, e1, e2), adjacent(Log, e3, e4).
alarming(Log) :- starts(Log, e5).
alarming(Log) :- twice(Log, e6), adjacent(Log, e7, e8).
