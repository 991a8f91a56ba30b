:- modeh(1, alarming(+log)).
:- modeb(1, starts(+log, #event)).
:- modeb(1, ends(+log, #event)).
:- modeb(*, has(+log, #event)).
:- modeb(*, adjacent(+log, #event, #event)).
:- modeb(*, twice(+log, #event)).
:- determination(alarming/1, starts/2).
:- determination(alarming/1, ends/2).
:- determination(alarming/1, has/2).
:- determination(alarming/1, adjacent/3).
:- determination(alarming/1, twice/2).

starts([Event|_], Event).
ends(Log, Event) :- last(Log, Event).
has(Log, Event) :- member(Event, Log).
adjacent(Log, First, Second) :- nextto(First, Second, Log).
twice(Log, Event) :- adjacent(Log, Event, Event).
