:- module(ilp_saturate, [prepare_saturation/2, offer_examples/1, saturate/6]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(analyse).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).

/** <module> The ground bottom clause of an example

Each layer calls every mode on the terms found so far, with at least one input
from the layer before. Terms are carried as Type-(Id-Term).
*/

:- dynamic plan/7, offered/1, checks_types/0, reads_examples/1.

%!  prepare_saturation(+Modes, +Dialect) is det.
%   A Popper mode with only outputs also has the plan anchored(Mode), in which the first is an input.
prepare_saturation(Modes, Dialect) :-
    ( Dialect == progol -> assertz(checks_types), Any = 100 ; Any = inf ),
    forall(( member(Mode, Modes), mode(Mode, _, _, Places) ),
           (   prepare_mode(Mode, Mode, Places, Any),
               (   Dialect == popper, \+ memberchk((+)-_, Places), once(select((-)-Type, Places, (+)-Type, Anchored))
               ->  prepare_mode(anchored(Mode), Mode, Anchored, Any)
               ;   true
               )
           )).

% plan(Key, Recall, Inputs, Call, Found, Outputs, Row): Found pairs each slot that
% Call binds with its id and type, and Row is the literal that an answer gives,
% as a difference list.
prepare_mode(Key, Mode, Places, Any) :-
    mode(Mode, Template, Declared, _),
    template(Template, Slots, Goal),
    traits(Template, Traits),
    ( Declared == * -> Recall = Any ; Recall = Declared ),
    split_slots(Places, Slots, Ids, Inputs, Constants, Outputs),
    append(Constants, Outputs, Found),
    way_to_call(Traits, Goal, Inputs, Constants, Outputs, Open),
    ( constant_rows(Mode, _) -> listed_call(Mode, Traits, Goal, Constants, Call) ; Call = Open ),
    append([Mode|Ids], Tail, Row),
    assertz(plan(Key, Recall, Inputs, Call, Found, Outputs, Row-Tail)).

split_slots([], [], [], [], [], []).
split_slots([Sign-Type|Places], [Slot|Slots], [Id|Ids], Inputs, Constants, Outputs) :-
    Entry = Type-(Id-Slot),
    (   Sign == (+) -> Inputs = [Entry|I], Constants = C, Outputs = O
    ;   Sign == (#) -> Inputs = I, Constants = [Entry|C], Outputs = O
    ;   Inputs = I, Constants = C, Outputs = [Entry|O]
    ),
    split_slots(Places, Slots, Ids, I, C, O).

way_to_call(Traits, Goal, Inputs, Constants, Outputs, Call) :-
    maplist(entry_term, Constants, Values),
    (   memberchk(lazy, Traits)
    ->  Call = later(Constants, Outputs)
    ;   memberchk(comparison, Traits), Inputs = [_-(_-Value)], Constants = [_-(_-Cut)]
    ->  Call = threshold(Value, Cut, Goal)
    ;   negation(Goal, Inner), Constants \== []
    ->  copy_term(Values-Inner, Open),
        Call = excluding(Open, Values-Constants, Goal)
    ;   ( memberchk(facts, Traits) ; memberchk(equality, Traits) ), \+ memberchk(recursive, Traits)
    ->  Call = direct(Goal)
    ;   Call = guarded(Goal, Values-Constants)
    ).

listed_call(Mode, Traits, Goal, Constants, listed(Mode, Values, Call)) :-
    maplist(entry_term, Constants, Values),
    way_to_call(Traits, Goal, [], [], [], Call).

entry_term(_-(_-Term), Term).

%!  offer_examples(+Ids) is det.
%   Let these positives answer calls to their predicates, in saturation alone.
offer_examples(Ids) :-
    retractall(offered(_)),
    forall(( member(Id, Ids), example(Id, Atom) ), offer(Atom)).

offer(Atom) :-
    assertz(offered(Atom)),
    functor(Atom, Name, Arity),
    (   reads_examples(Name/Arity)
    ->  true
    ;   assertz(reads_examples(Name/Arity)),
        functor(Head, Name, Arity),
        assertz((user:Head :- ilp_saturate:other_example(Head)))
    ).

:- public other_example/1.
other_example(Atom) :-
    nb_current(ilp_seed, seed(Seed)),
    offered(Atom),
    Atom \=@= Seed.

%!  saturate(+Example, +HeadMode, +Modes, +Layers, +Limits, -Bottom) is det.
%   Bottom is [Head, Body, Whole]: the ids of the head's slots; a flat list of each
%   literal's mode and its slots' ids; and whether the literals all fitted. Limits
%   is limits(Answers, Literals), the most for each call and for the clause.
saturate(Example, HeadMode, Modes, Layers, Limits, ['$ints'(Ids), '$ints'(Body), Whole]) :-
    example(Example, Seed),
    mode(HeadMode, Template, _, Places),
    template(Template, Slots, Seed),
    numbervars(Seed, 0, _, [functor_name('$skolem')]),
    b_setval(ilp_seed, seed(Seed)),
    forget_tables,
    term_ids(Slots, Ids, []),
    split_slots(Places, Slots, Ids, Inputs, _, _),
    trie_new(Seen),
    unseen(Inputs, Seen, First, []),
    watching_depth(layers(1-Layers, Modes, Limits, Seen, [], First, Body, Whole), CutOff),
    b_setval(ilp_seed, none),
    forget_tables,
    trie_destroy(Seen),
    report_depth(CutOff).

layers(Layer-Layers, Modes, limits(Cap, Room), Seen, Old, New, Cells, Whole) :-
    (   Room =< 0
    ->  Cells = [], Whole = false
    ;   ( Layer > Layers ; Layer > 1, New == [] )
    ->  Cells = [], Whole = true
    ;   append(Old, New, All),
        Literal = literal(Modes, Layer, Cap, terms(Old, New, All), Row, Outputs),
        ( Layer =:= Layers -> Found = [] ; Found = Outputs ),
        once(findnsols(Room, Row-Found, Literal, Answers)),
        gather(Answers, Seen, Cells, More, Newer),
        length(Answers, Count),
        Left is Room - Count,
        Next is Layer + 1,
        layers(Next-Layers, Modes, limits(Cap, Left), Seen, All, Newer, More, Whole)
    ).

gather([], _, Tail, Tail, []).
gather([(Cells-Rest)-Outputs|Answers], Seen, Cells, Tail, New) :-
    unseen(Outputs, Seen, New, More),
    gather(Answers, Seen, Rest, Tail, More).

unseen([], _, Tail, Tail).
unseen([Entry|Entries], Seen, New, Tail) :-
    Entry = Type-(Id-_),
    ( trie_insert(Seen, Type-Id) -> New = [Entry|More] ; New = More ),
    unseen(Entries, Seen, More, Tail).

literal(Modes, Layer, Cap, Terms, Row, Outputs) :-
    member(Mode, Modes),
    plan(Mode, Declared, Inputs, Call, Found, Outputs, Row),
    ( Declared == inf -> Recall = Cap ; Recall is min(Declared, Cap) ),
    choose_inputs(Inputs, Layer, Terms),
    answer(Call, Recall),
    identify(Found).

choose_inputs([], 1, _).
choose_inputs([Input], _, terms(_, New, _)) :-
    !,
    member(Input, New).
choose_inputs([First, Second|Rest], _, terms(Old, New, All)) :-
    at_most(100 000, some_new([First, Second|Rest], Old, New, All)).

% The first new input is at each position in turn, so no tuple comes twice.
some_new([Input|Inputs], Old, New, All) :-
    (   typed(Inputs, All, Choices), member(Input, New), choose(Inputs, Choices)
    ;   Inputs = [_|_], typed([Input], Old, [Olds]), member(Input, Olds),
        some_new(Inputs, Old, New, All)
    ).

typed([], _, []).
typed([Type-_|Inputs], Entries, [[First|Rest]|Choices]) :-
    of_type(Entries, Type, [First|Rest]),
    typed(Inputs, Entries, Choices).

of_type([], _, []).
of_type([Entry|Entries], Type, Matching) :-
    ( Entry = Type-_ -> Matching = [Entry|More] ; Matching = More ),
    of_type(Entries, Type, More).

choose([], []).
choose([Input|Inputs], [Entries|Choices]) :-
    member(Input, Entries),
    choose(Inputs, Choices).

answer(direct(Goal), Recall) :-
    at_most(Recall, user:Goal).
answer(guarded(Goal, Values-Constants), Recall) :-
    term_variables(Goal, Free),  % so that a long input is not copied for each answer
    solutions(Free, at_most(Recall, user:Goal), Goal, Answers, _),
    member(Free, Answers),
    ( ground(Values) -> true ; at_most(Recall, ( of_their_types(Constants), holds(Goal) )) ).
answer(threshold(Value, Cut, Goal), Recall) :-
    ( number(Value) -> Cut = Value ; answer(guarded(Goal, []-[]), Recall), ground(Cut) ).
answer(excluding(Open-Inner, Values-Constants, Goal), _) :-
    solutions(Open, at_most(10 000, user:Inner), Inner, Found, _),
    sort(Found, Seen),
    ( ground(Seen), Seen \== [] -> member(Values, Seen) ; of_their_types(Constants) ),
    holds(Goal).
answer(listed(Mode, Values, Call), Recall) :-
    constant_rows(Mode, Rows),
    at_most(Recall, ( member(Values, Rows), answer(Call, Recall) )).
answer(later(Constants, Outputs), _) :-
    placeholders(Constants),
    placeholders(Outputs).

holds(Goal) :-
    guarded(user:Goal, Goal, true).

% A constant that its call leaves open takes the values of its type's predicate.
of_their_types([]).
of_their_types([Type-(_-Term)|Entries]) :-
    (   ground(Term)
    ->  true
    ;   atom(Type), current_predicate(user:Type/1), Goal =.. [Type, Term],
        bounded(findall(Term, at_most(1000, user:Goal), Values), 100 000, true),
        member(Term, Values), ground(Term)
    ),
    of_their_types(Entries).

placeholders([]).
placeholders([Type-(_-'$lazy'(Type))|Entries]) :-
    placeholders(Entries).

identify([]).
identify([Type-(Id-Term)|Entries]) :-
    ( checks_types -> well_typed(Type, Term) ; true ),
    ( atomic(Term) -> Plain = Term ; copy_term_nat(Term, Plain) ),
    term_id(Plain, Id),
    identify(Entries).

well_typed(Type, Term) :-
    (   atom(Type), current_predicate(user:Type/1)
    ->  Goal =.. [Type, Term],
        \+ \+ holds(Goal)
    ;   true
    ).

at_most(Count, Goal) :-
    ( Count == 1 -> once(Goal) ; limit(Count, Goal) ).
