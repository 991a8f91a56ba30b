:- module(ilp_values, [target_kind/3, take_values/5, class_links/2, slot_of_argument/3]).
:- set_module(base(system)).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [flatten/2, member/2, nth0/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).
:- use_module(notices).
:- use_module(selection).

/** <module> Targets that are numbers or sets of classes

The values go to Python. Each case stays here as one atom, with `?` in their place.
*/

%!  target_kind(+From, +Position, -Kind) is det.
%   What that argument of the examples from number From on looks like: `lists`,
%   the count of its different numbers, or `names`.
target_kind(From, Position, Kind) :-
    findall(Value, ( as_read(Id, Atom, _, _), Id >= From, compound(Atom), arg(Position, Atom, Value), \+ is_unknown(Value) ),
            Found),
    sort(Found, Values),
    (   member(Value, Values), is_list(Value) -> Kind = lists
    ;   include(number, Values, Numbers), Numbers \== [] -> length(Numbers, Kind)
    ;   Kind = names
    ).

%!  take_values(+From, +Position, +Kind, +Unknown, -Values) is det.
%   Kind is `number` or `hierarchy`. Values has, for each case, a number, its classes joined by
%   `@`, or `?`. Unknown is as for take_cases/4.
take_values(From, Position, Kind, Unknown, Values) :-
    take_cases(From, Position, Unknown, Written),
    ( Kind == hierarchy -> merged(Written, Position, Cases) ; Cases = Written ),
    findall(Value,
            ( member(Atom-Place, Cases),
              arg(Position, Atom, Own),
              value(Kind, Own, Place, Value),
              with_argument(Atom, Position, ?, Case),
              store_example(pos, Case, Place)
            ),
            Values).

% Facts that differ only in their classes are one case, which stands where the first did.
merged(Written, Position, Cases) :-
    findall(Key-(Number-Value-Place),
            ( nth0(Number, Written, Atom-Place), arg(Position, Atom, Value), with_argument(Atom, Position, ?, Key) ),
            Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(Number-(Atom-Place),
            ( member(Key-Facts, Groups),
              Facts = [Number-_-Place|_],
              findall(Value, ( member(_-Value-_, Facts), \+ is_unknown(Value) ), Values),
              ( Values == [] -> Atom = Key ; flatten(Values, Classes), with_argument(Key, Position, Classes, Atom) )
            ),
            Numbered),
    keysort(Numbered, Ordered),
    pairs_values(Ordered, Cases).

value(Kind, Written, Place, Value) :-
    (   is_unknown(Written)
    ->  Value = (?)
    ;   Kind == number, number(Written), catch(Value is float(Written), error(_, _), fail), abs(Value) < 1.0e150
    ->  true
    ;   Kind == hierarchy, ground(Written)
    ->  maplist(text, Written, Names),
        atomic_list_concat(Names, @, Value)
    ;   brief(Written, Shown),
        ( Kind == number -> Wanted = 'a number below 1e150' ; Wanted = 'a list of classes' ),
        refuse('bad-value', Place, '`~w` is not ~w'-[Shown, Wanted], 'correct it, or write `?` if it is not known')
    ).

text(Term, Text) :-
    ( atom(Term) -> Text = Term ; format(atom(Text), '~w', [Term]) ).

%!  class_links(+Name, -Links) is det.
%   [Class, Parent] for each answer of Name/2, or `none` if the background has no such predicate.
class_links(Name, Links) :-
    (   current_predicate(user:Name/2)
    ->  Goal =.. [Name, Class, Parent],
        solutions([Class, Parent], user:Goal, Goal, Found, _),
        maplist(maplist(text), Found, Links)
    ;   Links = none
    ).

%!  slot_of_argument(+Template, +Position, -Slot) is det.
%   The slot, counted from 0, that is this whole argument, or -1.
slot_of_argument(Template, Position, Slot) :-
    template(Template, Slots, Goal),
    ( arg(Position, Goal, Argument), nth0(Slot, Slots, Variable), Variable == Argument -> true ; Slot = -1 ).
