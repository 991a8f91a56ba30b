:- module(ilp_ace_cases, [read_cases/1, head/3, kb_examples/1]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(ace_keys).
:- use_module(ace_settings).
:- use_module(dialect).
:- use_module(examples).
:- use_module(guard).
:- use_module(load).
:- use_module(owned).
:- use_module(notices).
:- use_module(source).

/** <module> ACE's `.kb` files, as background facts and cases

The target's facts, or its rules in the background, are asked once for the cases.
They are then removed, so that nothing can call them.
*/

:- dynamic head/3, case/3.

%!  head(-Head, -Keys, -Value) is det.
%   The atom that stands for a case, with Keys and Value as in target/5.

%!  read_cases(+Files) is det.
read_cases(Files) :-
    target(Form, Query, Keys, Value, Place),
    trie_new(Seen),
    read_cases(Form, Files, Query, Keys, Value, Seen, Labels),
    trie_destroy(Seen),
    forall(member(Label, Labels), forget_predicate(Label)),
    abolish_all_tables,
    forall(( member(File, Files), \+ case(File, _, _) ), no_cases(Form, Query, File, Place)).

read_cases(key, Files, Query, Keys, Value, Seen, Labels) :-
    pairs_keys(Keys, Key),
    (   Value == none
    ->  free_head(key, Key, Head), Labels = []
    ;   Head = Query, functor(Query, Name, Arity), Labels = [Name/Arity]
    ),
    assertz(head(Head, Keys, Value)),
    forall(member(File, Files),
           ( with_source(File, In, forall(data_term(In, Fact, Place), key_fact(Fact, Place, Query-Key, Seen))),
             solved(Head-Key, user:Query, Query, Found),
             forall(( member(Atom-Own, Found), trie_insert(Seen, atom(Atom), true) ),
                    ( ( trie_lookup(Seen, key(Own), At) -> true ; At = at(File, 0, 0) ),
                      assertz(case(File, Atom, At))
                    ))
           )).
read_cases(models, Files, Query, _, Value, Seen, Labels) :-
    findall(Entry, ( member(File, Files), model_entry(File, Seen, Entry) ), Entries),
    findall(Name/Arity, ( member(fact(_, Fact, _), Entries), functor(Fact, Name, Arity) ), Written),
    findall(Name/Arity, ( label_fact(Query, Fact), functor(Fact, Name, Arity) ), Unkeyed),
    setof(Indicator, ( member(Indicator, Written) ; member(Indicator, Unkeyed) ), Indicators),
    add_keys(Indicators),
    forall(member(fact(Id, Fact, Place), Entries), ( with_key(Id, Fact, Keyed), add_fact(Keyed, Place) )),
    findall(Name/More, ( member(Name/Arity, Unkeyed), succ(Arity, More) ), Labels),
    forall(member(Label, Labels), own_predicate(Label)),
    (   has_no_classes(Query, Labels)
    ->  free_head(key, [Model], Head), Goal = user:true, Predicted = none
    ;   model_query(Query, Model, Value, Head, Goal), Predicted = Value
    ),
    assertz(head(Head, [Model-model], Predicted)),
    forall(member(model(Model, Place), Entries),
           ( solved(Head, Goal, Head, Found),
             ( Found == [] -> Atoms = [Head] ; sort(Found, Atoms) ),
             Place = at(File, _, _),
             forall(member(Atom, Atoms), assertz(case(File, Atom, Place)))
           )).

key_fact(Fact, Place, Target, Seen) :-
    (   ( Fact = begin(model(_)) ; Fact = end(model(_)) )
    ->  true
    ;   add_fact(Fact, Place),
        (   Target = Fact-Key
        ->  Place = at(File, _, _),
            ( trie_lookup(Seen, key(Key), at(File, _, _)) -> true ; claim(Seen, Key, Place) )
        ;   true
        )
    ).

claim(Seen, Key, Place) :-
    (   trie_lookup(Seen, key(Key), at(File, Line, _))
    ->  Key = [Id|_],
        refuse('repeated-key', Place, '`~q` already names the example at ~w:~d'-[Id, File, Line],
               'give each example an identifier of its own')
    ;   trie_insert(Seen, key(Key), Place)
    ).

% A fact outside any model holds in all of them.
model_entry(File, Seen, Entry) :-
    Open = open(none),
    with_source(File, In,
                findall(Each, ( data_term(In, Term, Place), entry(Term, Place, Open, Seen, Each) ), Entries)),
    ( Open = open(model(Id, At)) -> unclosed(Id, At) ; member(Entry, Entries) ).

entry(begin(model(Id)), Place, Open, Seen, model(Id, Place)) :-
    !,
    (   Open = open(model(Other, At))
    ->  unclosed(Other, At)
    ;   ground(Id)
    ->  claim(Seen, [Id], Place),
        nb_setarg(1, Open, model(Id, Place))
    ;   refuse('bad-model', Place, 'this model\'s identifier is a variable',
               'quote names that start with a capital letter, as in \'BRCA1\'')
    ).
entry(end(model(Id)), Place, Open, _, _) :-
    !,
    (   Open = open(model(Id, _))
    ->  nb_setarg(1, Open, none), fail
    ;   refuse('bad-model', Place, 'the model `~q` is not the one that is open'-[Id],
               'put each model between `begin(model(Id)).` and `end(model(Id)).`')
    ).
entry(Fact, Place, open(Model), _, fact(Id, Fact, Place)) :-
    ( Model = model(Id, _) -> true ; add_fact(Fact, Place), fail ).

unclosed(Id, Place) :-
    refuse('bad-model', Place, 'this model has no end', 'add `end(model(~q)).` after its facts'-[Id]).

label_fact(Query, Fact) :-
    ( Query = one_of(Classes) -> member(Fact, Classes) ; Fact = Query ).

% Such models can still be mined.
has_no_classes(one_of(_), Labels) :-
    \+ declared(set(classes, _), _),
    \+ ( member(Name/1, Labels), functor(Head, Name, 1), clause(user:Head, _) ),
    target(_, _, _, _, Place),
    notice(note, 'no-classes', none, Place, 'no model holds `pos` or `neg`, so the models have no classes',
           'to learn others, name them, as in `classes([low, high]).`').

model_query(one_of(Classes), Model, value(Class, _), Head, ( member(Class, Classes), call(user:Class, Model) )) :-
    !,
    free_head(class, [Model, Class], Head).
model_query(Query, Model, _, Head, user:Head) :-
    with_key(Model, Query, Head).

% With a name that the task does not use.
free_head(Name, Arguments, Head) :-
    Tried =.. [Name|Arguments],
    ( own_head(Tried) -> atom_concat(Name, '_of', Other), free_head(Other, Arguments, Head) ; Head = Tried ).

solved(Template, Goal, Shown, Found) :-
    (   predicate_property(Goal, defined)
    ->  solutions(Template, Goal, Shown, Found, Complete)
    ;   Found = [], Complete = true
    ),
    (   Complete == true
    ->  true
    ;   functor(Shown, Name, Arity),
        definition_place(Name/Arity, Place),
        refuse('bad-target', Place, 'the rules for `~q` do not list all the examples'-[Name/Arity],
               'make them work when called with every argument unbound')
    ).

no_cases(key, Query, File, at(Settings, Line, _)) :-
    functor(Query, Name, Arity),
    refuse('no-examples', at(File, 0, 0), 'there is no fact of `~q`'-[Name/Arity],
           'add one for each example, with `?` for an unknown class, or correct ~w:~d'-[Settings, Line]).
no_cases(models, _, File, _) :-
    refuse('no-examples', at(File, 0, 0), 'there are no models here',
           'put each example between `begin(model(Id)).` and `end(model(Id)).`, or declare a key in the `.s` file, as in `predict(active(+drug, -class)).`').

%!  kb_examples(+File) is det.
%   Make the cases of a file that has been read the next examples.
kb_examples(File) :-
    forall(retract(case(File, Atom, Place)), add_example(pos, Atom, Place)).
