:- module(ilp_check,
          [ mode_places/1, definitions/1, repeated_examples/2, unknown_examples/3,
            ill_typed/3, faulty_templates/1
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(dialect).
:- use_module(english).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).
:- use_module(notices).
:- use_module(probe).
:- use_module(source).

/** <module> What `ilpbridge.assess.check` needs to know of the program and the examples */

%!  mode_places(-Places) is det.
%   In the order of the modes' numbers.
mode_places(Places) :-
    findall(Place, declared(mode(_, _, _), Place), Places).

%!  definitions(-Pairs) is det.
%   Each predicate that the background defines, with its place.
definitions(Pairs) :-
    findall([Text, Place],
            ( ( current_predicate(user:Indicator) ; explored(_:Indicator) ),
              \+ undefined(Indicator),
              definition_place(Indicator, Place),
              Place \== none,
              format(atom(Text), '~q', [Indicator])
            ),
            Pairs).

%!  repeated_examples(+Count, -Pairs) is det.
%   Each of the first Count examples that repeats an earlier one and its label, after that one.
repeated_examples(Count, '$ints'(Pairs)) :-
    trie_new(Seen),
    findall([First, Id],
            ( example(Id, Atom), Id < Count, example_origin(Id, Label, _),
              ( trie_lookup(Seen, Label-Atom, First) -> true ; trie_insert(Seen, Label-Atom, Id), fail )
            ),
            Pairs),
    trie_destroy(Seen).

%!  unknown_examples(+Suspects, +Count, -Found) is det.
%   Suspects holds [Head, Slot, Ids] of probed values. Found holds [Example, Text] for
%   each of the first Count examples that has one there which no clause behind a mode mentions.
unknown_examples(Suspects, Count, Found) :-
    trie_new(Unknown),
    forall(( member([_, _, Ids], Suspects), member(Id, Ids), probed_value(Id, Term) ),
           trie_update(Unknown, Term, true)),
    (   bounded(ignore(all_mentioned(Unknown)), 30 000 000, true)
    ->  findall([Example, Text],
                ( member([Head, Slot, _], Suspects),
                  mode(Head, Template, _, _), template(Template, Slots, Goal), nth0(Slot, Slots, Value),
                  example(Example, Goal), Example < Count,
                  trie_lookup(Unknown, Value, _),
                  short_text([], Value, Text)
                ),
                Found)
    ;   Found = []
    ),
    trie_destroy(Unknown).

all_mentioned(Unknown) :-
    explored(Module:Name/Arity),
    functor(Head, Name, Arity),
    clause(Module:Head, Body),
    sub_term(Term, Head-Body),
    atomic(Term),
    trie_delete(Unknown, Term, _),
    trie_property(Unknown, value_count(0)).

%!  ill_typed(+Type, +Ids, -Truth) is det.
%   Whether the type has a predicate, and that rejects all these probed values.
ill_typed(Type, Ids, Truth) :-
    (   current_predicate(user:Type/1),
        bounded(( member(Id, Ids), probed_value(Id, Term), call(user:Type, Term) ), 1 000 000, false)
    ->  Truth = true
    ;   Truth = false
    ).

%!  faulty_templates(-Faults) is det.
%   Each is [Fault, Indicator, Place]. A fact that has no variable and names no predicate
%   is not taken for a template.
faulty_templates(Faults) :-
    findall(Fault-Indicator-english(Pattern, Words),
            ( english_fact(Pattern, Words), fault(Pattern, Words, Fault, Indicator) ),
            Found),
    ( Found == [] -> Written = [] ; findall(Term-Place, written_template(Term, Place), Written) ),
    findall([Fault, Text, Place],
            ( member(Fault-Indicator-Fact, Found),
              format(atom(Text), '~q', [Indicator]),
              ( member(Term-Place, Written), Term =@= Fact -> true ; definition_place(english/2, Place) )
            ),
            Faults).

fault(Pattern, Words, Fault, Name/Arity) :-
    (   ground(Pattern), Pattern = Name/Arity, atom(Name), integer(Arity)
    ->  Fault = indicator
    ;   compound(Pattern),
        compound_name_arity(Pattern, Name, Arity),
        (   is_known(Name, Arity)
        ->  template_fault(Pattern, Words, Fault)
        ;   \+ ground(Pattern), is_list(Words),
            Fault = 'no-predicate'
        )
    ).

is_known(Name, Arity) :-
    functor(Head, Name, Arity),
    ( predicate_property(user:Head, defined) ; declared(mode(_, _, Head), _) ),
    !.

% Loading keeps only a predicate's first line, so the files are read again.
written_template(Term, at(File, Line, 0)) :-
    definition_place(english/2, at(First, _, _)),
    sources(Sources),
    sort([First|Sources], Files),
    member(File, Files),
    catch(with_source(File, In, findall(Each-At, english_term(In, Each, At), Terms)), ilp(refused(_)), fail),
    member(Term-Line, Terms).

english_term(In, Term, Line) :-
    repeat,
    next_term(In, progol, Term, Line),
    ( Term == end_of_file -> !, fail ; subsumes_term(english(_, _), Term) ).
