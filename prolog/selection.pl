:- module(ilp_selection,
          [take_cases/4, offer_classes/5, example_keys/2, example_entities/3, examples_from/3]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).
:- use_module(notices).

/** <module> Cases, their classes and their groups */

%!  take_cases(+From, +Position, +Unknown, -Cases) is det.
%   Remove the cases from number From on, and give each as Atom-Place. Unknown is `keep` or
%   `drop`, for those whose argument number Position is a variable or `?`.
take_cases(From, Position, Unknown, Cases) :-
    settle_unknown(From, Position, Unknown),
    findall(Atom-Place, taken(From, Atom, Place), Cases),
    number_from(From).

taken(From, Atom, Place) :-
    as_read(Number, Atom, _, Place),
    Number >= From,
    retract(as_read(Number, _, _, _)).

settle_unknown(From, Position, Unknown) :-
    (   as_read(Negative, _, neg, At), Negative >= From
    ->  refuse(classes, At, 'with `dependent`, each example gives its class, and none is negative',
               'remove the negative examples, or the setting')
    ;   true
    ),
    findall(Place, ( as_read(Number, Atom, _, Place), Number >= From, \+ is_labelled(Position, Atom, Place) ), Others),
    (   Unknown == drop, Others = [First|_]
    ->  findall(Atom-Place, ( taken(From, Atom, Place), is_labelled(Position, Atom, Place) ), Labelled),
        (   Labelled == []
        ->  refuse('no-examples', First, 'no example says what is to be predicted for it',
                   'give some their class or value; in an ACE task, check `classes` in the `.s` file')
        ;   length(Others, Count),
            notice(note, unlabelled, From, First, 'examples whose target is not known are left out: ~D'-[Count],
                   'label them with `ilpbridge predict`')
        ),
        number_from(From),
        forall(member(Atom-Place, Labelled), store_example(pos, Atom, Place))
    ;   true
    ).

is_labelled(Position, Atom, Place) :-
    ( compound(Atom), arg(Position, Atom, Value) -> \+ is_unknown(Value) ; no_class(Position, Place) ).

no_class(Position, Place) :-
    refuse(classes, Place, 'this example has no class as argument ~d'-[Position],
           'correct the example, or the setting `dependent`').

%!  offer_classes(+From, +Position, +Unknown, +Declared, -Found) is det.
%   Found is the classes, and the number of the class of each case from number From on, or -1. With
%   none Declared, the classes are those of the cases.
offer_classes(From, Position, Unknown, Declared, [Classes, '$ints'(Indexes)]) :-
    settle_unknown(From, Position, Unknown),
    findall(Class,
            ( own_class(From, Position, Class, Place), \+ is_unknown(Class),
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
    offer(Position, Classes),
    findall(Index, ( own_class(From, Position, Class, Place), class_index(Class, Classes, Place, Index) ), Indexes).

own_class(From, Position, Class, Place) :-
    as_read(Number, Atom, _, Place),
    Number >= From,
    arg(Position, Atom, Class).

class_index(Class, Classes, Place, Index) :-
    (   is_unknown(Class)
    ->  Index = -1
    ;   ilp_examples:class(Found, Class)
    ->  Index = Found
    ;   refuse(classes, Place, '`~q` is not one of the classes ~q'-[Class, Classes],
               'correct the example, or the setting `classes`')
    ).

%!  example_keys(+Ids, -Keys) is det.
%   The first argument of each, as text.
example_keys(Ids, Keys) :-
    findall(Key,
            ( member(Id, Ids), example(Id, Atom),
              ( compound(Atom) -> arg(1, Atom, First) ; First = Atom ),
              format(atom(Key), '~w', [First])
            ),
            Keys).

%!  examples_from(+Files, +Ids, -Own) is det.
%   Those of these examples that were read from one of the files.
examples_from(Files, Ids, '$ints'(Own)) :-
    findall(Id, ( member(Id, Ids), example_origin(Id, _, at(File, _, _)), memberchk(File, Files) ), Own).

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
