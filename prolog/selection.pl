:- module(ilp_selection,
          [ select_examples/1, clear_examples/0, take_cases/4, is_unknown/1, offer_classes/5,
            with_argument/4, example_keys/2, example_entities/3
          ]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3, partition/4]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4]).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).
:- use_module(notices).

/** <module> Which examples a run sees

A fold is learned with its training examples alone in example/2, numbered from
0, so that no learner can reach a held-out one.
*/

:- dynamic as_read/4.

%!  select_examples(+Runs) is det.
%   Each run is [First, Ids]: the examples that were read as Ids, to be numbered from First.
select_examples(Runs) :-
    (   as_read(_, _, _, _)
    ->  true
    ;   forall(( example(Id, Atom), example_origin(Id, Label, Place) ),
               assertz(as_read(Id, Atom, Label, Place)))
    ),
    clear_examples,
    forall(member([First, Ids], Runs),
           ( number_from(First),
             forall(( member(Id, Ids), as_read(Id, Atom, Label, Place) ), store_example(Label, Atom, Place))
           )).

clear_examples :-
    retractall(example(_, _)),
    retractall(example_origin(_, _, _)),
    number_from(0).

%!  take_cases(+From, +Position, +Unknown, -Cases) is det.
%   Remove the examples from number From on, and give each as Atom-Place. Unknown is `keep` or
%   `drop`, for those whose argument number Position is a variable or `?`.
take_cases(From, Position, Unknown, Cases) :-
    (   example_origin(Negative, neg, At), Negative >= From
    ->  refuse(classes, At, 'with `dependent`, each example gives its class, and none is negative',
               'remove the negative examples, or the setting')
    ;   true
    ),
    findall(Atom-Place,
            ( example(Id, Atom), Id >= From, retract(example(Id, _)), retract(example_origin(Id, _, Place)) ),
            All),
    number_from(From),
    partition(is_labelled(Position), All, Labelled, Others),
    (   Unknown == drop, Labelled == [], Others = [_-First|_]
    ->  refuse('no-examples', First, 'no example says what is to be predicted for it',
               'give some their class or value; in an ACE task, check `classes` in the `.s` file')
    ;   Unknown == drop, Others = [_-First|_]
    ->  Cases = Labelled,
        length(Others, Count),
        notice(note, unlabelled, From, First, 'examples whose target is not known are left out: ~D'-[Count],
               'label them with `ilpbridge predict`')
    ;   Cases = All
    ).

is_labelled(Position, Atom-Place) :-
    ( compound(Atom), arg(Position, Atom, Value) -> \+ is_unknown(Value) ; no_class(Position, Place) ).

is_unknown(Value) :-
    ( var(Value) -> true ; Value == (?) ).

no_class(Position, Place) :-
    refuse(classes, Place, 'this example has no class as argument ~d'-[Position],
           'correct the example, or the setting `dependent`').

%!  offer_classes(+From, +Position, +Unknown, +Declared, -Classes) is det.
%   Replace each example from number From on by one for each class, of which only that with
%   its own class is positive. With none Declared, the classes are those of the examples.
offer_classes(From, Position, Unknown, Declared, Classes) :-
    take_cases(From, Position, Unknown, Cases),
    findall(Class,
            ( member(Atom-Place, Cases), arg(Position, Atom, Class), \+ is_unknown(Class),
              ( compound(Class) -> no_class(Position, Place) ; true )
            ),
            Seen),
    (   Declared == [] -> sort(Seen, Classes)
    ;   Declared = [_, _] -> sort(Declared, Classes)  % so that `pos`, `yes` and `true` are the positive one
    ;   Classes = Declared
    ),
    length(Classes, Count),
    (   between(2, 1000, Count)
    ->  true
    ;   refuse(classes, none, 'argument ~d of the examples takes ~D values'-[Position, Count],
               '`dependent` must name an argument with 2 to 1,000 classes')
    ),
    forall(member(Atom-Place, Cases), offer_each(Atom, Position, Classes, Place)).

offer_each(Atom, Position, Classes, Place) :-
    arg(Position, Atom, Own),
    (   \+ is_unknown(Own), \+ memberchk(Own, Classes)
    ->  refuse(classes, Place, '`~q` is not one of the classes ~q'-[Own, Classes],
               'correct the example, or the setting `classes`')
    ;   forall(( member(Class, Classes), with_argument(Atom, Position, Class, Each) ),
               ( Class == Own -> add_example(pos, Each, Place) ; add_example(neg, Each, Place) ))
    ).

%!  with_argument(+Atom, +Position, +Argument, -Changed) is det.
with_argument(Atom, Position, Argument, Changed) :-
    Atom =.. [Name|Old],
    nth1(Position, Old, _, Rest),
    nth1(Position, New, Argument, Rest),
    Changed =.. [Name|New].

%!  example_keys(+Ids, -Keys) is det.
%   The first argument of each, as text.
example_keys(Ids, Keys) :-
    findall(Key,
            ( member(Id, Ids), example(Id, Atom),
              ( compound(Atom) -> arg(1, Atom, First) ; First = Atom ),
              format(atom(Key), '~w', [First])
            ),
            Keys).

%!  example_entities(+By, +Ids, -Entities) is det.
%   For each example, the ids of the things that it must not share with a training example
%   when it is held out. By is `atom`, or group(Name) for a type of the head or a
%   predicate that gives an argument's group.
example_entities(By, Ids, '$ints'(Entities)) :-
    findall(Own,
            ( member(Id, Ids), example(Id, Atom),
              findall(Entity, entity(By, Atom, Entity), Found),
              ( Found == [] -> Terms = ['$example'(Atom)] ; Terms = Found ),
              maplist(term_id, Terms, Own)
            ),
            Entities),
    (   By = group(Name), \+ ( member(Id, Ids), example(Id, Atom), entity(By, Atom, _) )
    ->  refuse(group, none, '`~w` gives no example a group'-[Name],
               'name a column, a type in the head mode, or a predicate such as `family(Gene, Family)`')
    ;   true
    ).

entity(group(Name), Atom, Entity) :-
    once(( mode(_, Template, _, Places), template(Template, Slots, Atom) )),
    nth1(Position, Places, Sign-Type),
    Sign \== (#),
    nth1(Position, Slots, Value),
    (   Type == Name
    ->  Entity = Value
    ;   \+ memberchk(_-Name, Places),
        current_predicate(user:Name/2),
        Goal =.. [Name, Value, Group],
        solutions(Group, user:Goal, Goal, Groups, _),
        member(Entity, Groups)
    ).
