:- modeh(1, recalled(+product)).
:- modeb(*, made_with(+product, #material)).
:- modeb(*, sourced_in(+product, #country)).
:- modeb(1, weight(+product, -grams)).
:- modeb(1, heavier(+grams, #grams)).
:- modeb(1, all_certified(+product)).
:- determination(recalled/1, made_with/2).
:- determination(recalled/1, sourced_in/2).
:- determination(recalled/1, weight/2).
:- determination(recalled/1, heavier/2).
:- determination(recalled/1, all_certified/1).
:- set(depth, 50).
:- set(i, 3).

within(Whole, Part) :- part(Whole, Part).
within(Whole, Part) :- part(Whole, Between), within(Between, Part).
piece(Whole, Piece) :- within(Whole, Piece), \+ part(Piece, _).
made_with(Whole, Material) :- piece(Whole, Piece), material(Piece, Material).
supplied_by(Whole, Firm) :- piece(Whole, Piece), supplier(Piece, Firm).
sourced_in(Whole, Country) :- supplied_by(Whole, Firm), based_in(Firm, Country).
weight(Whole, Grams) :- aggregate_all(sum(Each), (piece(Whole, Piece), grams(Piece, Each)), Grams).
all_certified(Whole) :- forall(supplied_by(Whole, Firm), certified(Firm)).
heavier(Grams, Limit) :- number(Grams), number(Limit), Grams >= Limit.
