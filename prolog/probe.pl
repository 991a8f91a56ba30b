:- module(ilp_probe, [probe/5, probed_texts/2, probed_value/2, forget_probe/0]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(clauses).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).

/** <module> Trying each mode on the values that the examples lead to

The values of all examples are pooled by type, so each call is made once, and a
mode that fails on a whole pool is in no bottom clause. Nothing here gives a
notice or lowers a limit, so a later search is the same as without it.

A value's id is 4 * Serial + Kind: 1 for a number, 2 for an atom, 3 for text that
reads as a number, and 0 for anything else.
*/

:- dynamic probed_value/2, tries/2, pooled/3, in_slot/3, event/2.

%!  probe(+Heads, +Modes, +Layers, +Limits, -Reports) is det.
%   Heads are mode numbers. Modes holds [Number, How], where How is `facts`, `rules` or
%   `threshold`. Limits is limits(Budget, Limit, Slow): inferences for a mode in one
%   layer, for one call, and for a call that is not slow. Each report is
%   [Number, Slots, Events, Columns]. Slots holds the ids with which each slot
%   succeeded, and Columns a few that it has in a call with nothing bound.
probe(Heads, Modes, Layers, Limits, Reports) :-
    forget_probe,
    trie_new(Ids), trie_new(Seen),
    assertz(tries(Ids, Seen)),
    forall(member(Head, Heads), pool_examples(Head)),
    forall(( between(1, Layers, Layer), member([Mode, How], Modes), \+ event(Mode, [stopped|_]) ),
           probe_mode(Mode, How, Layer, Limits)),
    findall([Head, head], member(Head, Heads), All, Modes),
    maplist(report, All, Reports).

forget_probe :-
    forall(retract(tries(Ids, Seen)), ( trie_destroy(Ids), trie_destroy(Seen) )),
    forall(member(Fact, [probed_value(_, _), pooled(_, _, _), in_slot(_, _, _), event(_, _)]),
           retractall(Fact)).

%!  probed_value(?Id, ?Term) is nondet.
%!  probed_texts(+Ids, -Texts) is det.
probed_texts(Ids, Texts) :-
    findall(Text, ( member(Id, Ids), probed_value(Id, Term), short_text([], Term, Text) ), Texts).

value_id(Term, Id) :-
    tries(Ids, _),
    (   trie_lookup(Ids, Term, Id)
    ->  true
    ;   trie_property(Ids, value_count(Serial)),
        kind(Term, Kind),
        Id is 4 * Serial + Kind,
        trie_insert(Ids, Term, Id),
        assertz(probed_value(Id, Term))
    ).

kind(Term, Kind) :-
    (   number(Term) -> Kind = 1
    ;   ( atom(Term) ; string(Term) ), catch(atom_number(Term, _), error(_, _), fail),
        \+ ( sub_atom(Term, 0, 1, _, '0'), \+ sub_atom(Term, 1, 1, _, '.'), \+ atom_length(Term, 1) )  % 007 is a code
    ->  Kind = 3
    ;   atom(Term) -> Kind = 2
    ;   Kind = 0
    ).

is_new(Key) :-
    tries(_, Seen),
    trie_insert(Seen, Key).

happened(Mode, Event) :-
    Event = [Name|_],
    ( event(Mode, [Name|_]) -> true ; assertz(event(Mode, Event)) ).

% A negation is probed by the goal that it denies.
mode_goal(Mode, Places, Slots, Goal) :-
    mode(Mode, Template, _, Places),
    template(Template, Slots, Whole),
    ( negation(Whole, Goal) -> true ; Goal = Whole ).

pool_examples(Head) :-
    mode_goal(Head, Places, Slots, Goal),
    forall(example(_, Goal), keep(Places, Slots, Head, 0, (+), 0)).

% Record one answer. The values in the slots of sign Giving join their types' pools.
keep([], [], _, _, _, _).
keep([Sign-Type|Places], [Term|Terms], Mode, Slot, Giving, Layer) :-
    (   ground(Term), acyclic_term(Term)
    ->  value_id(Term, Id),
        (   is_new(slot(Mode, Slot, Id))
        ->  assertz(in_slot(Mode, Slot, Id)),
            ( Sign == Giving, is_new(pool(Type, Id)) -> assertz(pooled(Type, Term, Layer)) ; true )
        ;   true
        )
    ;   happened(Mode, [partial])
    ),
    Next is Slot + 1,
    keep(Places, Terms, Mode, Next, Giving, Layer).

probe_mode(Mode, How, Layer, limits(Budget, Limit, Slow)) :-
    mode_goal(Mode, Places, Slots, Goal),
    signed(+, Places, Slots, Inputs),
    statistics(inferences, Start),
    End is Start + Budget,
    (   How == facts, Inputs = [First, Second|Rest]
    ->  Chosen = [First], Newest = any,  % the index finds the others sooner than we could try them all
        Call = ( user:Goal, \+ \+ foldl(choose(Layer), [Second|Rest], 0, _) )
    ;   Chosen = Inputs, Newest is Layer - 1,
        (   How \== facts, constant_rows(Mode, Rows) -> Call = listed(Places, Slots, Rows, Goal)
        ;   How == threshold -> Call = compared(Places, Slots, Goal)
        ;   Call = user:Goal
        )
    ),
    Job = job(Mode, Places, Slots, Goal, Layer, End),
    watching_depth(ignore(( foldl(choose(Layer), Chosen, 0, Latest),
                            (   is_over(Mode, End)
                            ->  true
                            ;   ( Newest == any -> true ; Latest =:= Newest ),
                                try(How, Call, Job, Limit, Slow),
                                event(Mode, [stopped|_])
                            )
                          )),
                   CutOff),
    forall(member(Indicator, CutOff),
           ( format(atom(Name), '~q', [Indicator]), assertz(event(Mode, [depth, Name])) )).

is_over(Mode, End) :-
    statistics(inferences, Now),
    Now > End,
    happened(Mode, [partial]).

signed(_, [], [], []).
signed(Sign, [Own-Type|Places], [Slot|Slots], Found) :-
    ( Own == Sign -> Found = [Type-Slot|More] ; Found = More ),
    signed(Sign, Places, Slots, More).

% The type '_' is Popper's for a predicate without types, and fits any other.
choose(Layer, Type-Term, Latest0, Latest) :-
    ( Type == '_' -> true ; member(Own, [Type, '_']) ),
    pooled(Own, Term, From),
    From < Layer,
    Latest is max(Latest0, From).

listed(Places, Slots, Rows, Goal) :-
    signed(#, Places, Slots, Constants),
    pairs_values(Constants, Row),
    member(Row, Rows),
    user:Goal.

% Some cut near the value passes, if any does.
compared(Places, Slots, Goal) :-
    nth0(Input, Places, (+)-_), nth0(Input, Slots, Value),
    nth0(Constant, Places, (#)-_), nth0(Constant, Slots, Cut),
    once(( member(Step, [0, -1, 1]), ( number(Value) -> Cut is Value + Step ; Cut = 1.0 ), user:Goal )).

try(How, Call, job(Mode, Places, Slots, Goal, Layer, End), Limit, Slow) :-
    (   How == facts
    ->  findall(Slots, Call, Answers)
    ;   answers(Slots, Call, Limit, Answers, Outcome, Cost),
        (   Outcome = stopped(Why)
        ->  ( Why == halted -> Cause = 'it calls `halt`' ; stop_cause(Why, Limit, Cause) ),
            ( ran_out(Why) -> Name = stopped ; Name = raised ),
            blame(Mode, Name, Goal, Cause)
        ;   Cost > Slow,  % the first call may have had to load a library or fill a table
            answers(Slots, Call, Limit, _, true, Again),
            Again > Slow
        ->  blame(Mode, slow, Goal, Again)
        ;   true
        )
    ),
    happened(Mode, [called]),
    ( Answers == [] -> true ; happened(Mode, [succeeded]) ),
    ignore(( member(Answer, Answers), keep(Places, Answer, Mode, 0, (-), Layer), is_over(Mode, End) )).

% Cost leaves out what any predicate needs to list that many answers.
answers(Slots, Call, Limit, Answers, Outcome, Cost) :-
    statistics(inferences, Before),
    catch(bounded(findall(Slots, Call, Found), Limit, Outcome), ilp(halted), Outcome = stopped(halted)),
    statistics(inferences, After),
    ( Outcome == true -> Answers = Found ; Answers = [] ),
    length(Answers, Count),
    Cost is After - Before - 50 * Count.

blame(Mode, Name, Goal, Detail) :-
    short_text([], Goal, Text),
    happened(Mode, [Name, Text, Detail]).

report([Mode, How], [Mode, '$ints'(Slots), Events, '$ints'(Columns)]) :-
    mode_goal(Mode, Places, Terms, Goal),
    findall(Ids, ( nth0(Slot, Places, _), findall(Id, in_slot(Mode, Slot, Id), Ids) ), Slots),
    findall(Event, event(Mode, Event), Events),
    (   memberchk(How, [facts, rules]), \+ event(Mode, [succeeded]),
        answers(Terms, limit(200, user:Goal), 100 000, Rows, true, _)
    ->  true
    ;   Rows = []
    ),
    findall(Ids,
            ( nth0(Slot, Places, _),
              findall(Id, ( member(Row, Rows), nth0(Slot, Row, Term), atomic(Term), value_id(Term, Id) ), Ids)
            ),
            Columns).
