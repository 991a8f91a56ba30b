:- module(ilp_examples,
          [ example/2, example_origin/3, add_example/3, store_example/3, read_examples/2, example_count/1, number_from/1,
            labels/2, example_predicates/1, example_texts/2, example_lines/3, check_examples/2
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(dialect).
:- use_module(notices).
:- use_module(source).

/** <module> Examples, numbered from 0 in the order read

They are kept apart from the user's program, which cannot see them.
*/

:- dynamic example/2, example_origin/3.

%!  example(?Id, ?Atom) is nondet.
%!  example_origin(?Id, ?Label, ?Place) is nondet.

%!  add_example(+Label, +Atom, +Place) is det.
add_example(Label, Atom, Place) :-
    (   callable(Atom), \+ ( functor(Atom, Name, _), memberchk(Name, [:-, ',', -->]) )
    ->  store_example(Label, Atom, Place)
    ;   brief(Atom, Text),
        refuse('bad-example', Place, '`~w` is not a fact'-[Text],
               'write each example as one fact that ends in a full stop; rules belong in the background')
    ).

store_example(Label, Atom, Place) :-
    get_flag(ilp_examples, Id),
    succ(Id, Next),
    set_flag(ilp_examples, Next),
    assertz(example(Id, Atom)),
    assertz(example_origin(Id, Label, Place)).

example_count(Count) :-
    get_flag(ilp_examples, Count).

%!  number_from(+Id) is det.
number_from(Id) :-
    set_flag(ilp_examples, Id).

%!  read_examples(+File, +Label) is det.
%   Label is `pos`, `neg`, or `marked` if the file says which each is, as
%   `Atom.` and `:- Atom.` or as pos/1 and neg/1. Nothing in the file is run.
read_examples(File, Label) :-
    ( Label == marked -> Dialect = progol, Plain = pos ; Dialect = aleph, Plain = Label ),
    with_source(File, In, read_each(In, Dialect, File, Label, Plain, none)).

% Last is the target of the atom before, so that a run of its atoms skips every check.
read_each(In, Dialect, File, Label, Plain, Last) :-
    next_term(In, Dialect, Term, Line),
    (   compound(Term), compound_name_arity(Term, Name, Arity), Last == Name/Arity
    ->  store_example(Plain, Term, at(File, Line, 0)),
        read_each(In, Dialect, File, Label, Plain, Last)
    ;   Term == end_of_file
    ->  true
    ;   read_one(Term, Label, at(File, Line, 0)),
        ( compound(Term), has_head_mode(Term) -> functor(Term, Own, Count), Next = Own/Count ; Next = none ),
        read_each(In, Dialect, File, Label, Plain, Next)
    ).

read_one(Term, Label, Place) :-
    (   var(Term)
    ->  add_example(Label, Term, Place)
    ;   Term = (:- Atom), Label \== pos, callable(Atom), has_head_mode(Atom)
    ->  add_example(neg, Atom, Place)
    ;   Term = (:- Directive), nonvar(Directive), functor(Directive, Name, _),
        memberchk(Name, [style_check, discontiguous, dynamic, multifile])
    ->  true
    ;   ( Term = (:- _) ; Term = (?- _) )
    ->  Place = at(File, _, _),
        notice(warning, 'directive-in-data', File, Place,
               'directives in an example file are not run', 'move them to the background')
    ;   Label \== marked
    ->  add_example(Label, Term, Place)
    ;   ( Term = pos(Atom) ; Term = neg(Atom) ), \+ has_head_mode(Term)
    ->  functor(Term, Mark, _),
        add_example(Mark, Atom, Place)
    ;   add_example(pos, Term, Place)
    ).

has_head_mode(Atom) :-
    functor(Atom, Name, Arity),
    functor(Head, Name, Arity),
    once(declared(mode(head, _, Head), _)).

%!  labels(+From, -Labels) is det.
%   1 for each positive example from number From on, and 0 for each negative.
labels(From, '$ints'(Labels)) :-
    findall(Bit, ( example_origin(Id, Label, _), Id >= From, ( Label == pos -> Bit = 1 ; Bit = 0 ) ),
            Labels).

%!  example_predicates(-Pairs) is det.
%   The predicates that have examples, each with its number of background clauses.
example_predicates(Pairs) :-
    findall([Text, Count],
            ( declared(mode(head, _, Mode), _),
              functor(Mode, Name, Arity), functor(Atom, Name, Arity),
              \+ \+ example(_, Atom),
              (   current_predicate(user:Name/Arity),
                  predicate_property(user:Atom, implementation_module(user)),
                  predicate_property(user:Atom, number_of_clauses(Count))
              ->  true
              ;   Count = 0
              ),
              format(atom(Text), '~q/~d', [Name, Arity])
            ),
            Pairs).

%!  example_texts(+Ids, -Described) is det.
example_texts(Ids, Described) :-
    findall([Text, Place],
            ( member(Id, Ids), example_origin(Id, _, Place), with_output_to(atom(Text), write_example(Id, 0)) ),
            Described).

%!  example_lines(+Ids, +Hidden, -Text) is det.
%   One line for each, with `_` for argument number Hidden, if that is not 0.
%   Many examples cross the pipe much faster as one text.
example_lines(Ids, Hidden, Text) :-
    with_output_to(atom(Text), forall(member(Id, Ids), ( write_example(Id, Hidden), nl ))).

write_example(Id, Hidden) :-
    example(Id, Atom),
    ( Hidden > 0 -> setarg(Hidden, Atom, _) ; true ),
    ( ground(Atom) -> true ; numbervars(Atom, 0, _, [singletons(true)]) ),
    write_term(Atom, [quoted(true), numbervars(true), spacing(next_argument)]).

%!  check_examples(+From, -Ground) is det.
%   Report contradictions and strays among the examples from number From on.
check_examples(From, Ground) :-
    check_targets(From),
    (   example_origin(Negative, neg, _), Negative >= From
    ->  trie_new(Seen),
        forall(( example(Id, Atom), Id >= From ),
               ( trie_lookup(Seen, Atom, First) -> check_agreement(First, Id, Atom) ; trie_insert(Seen, Atom, Id) )),
        trie_destroy(Seen)
    ;   true
    ),
    (   example(Open, Term), \+ ground(Term), Open >= From
    ->  Ground = false,
        example_origin(Open, _, Place),
        notice(warning, 'variable-in-example', From, Place,
               'this example holds a variable, so any instance of it counts as a proof',
               'quote names that start with a capital letter, as in \'BRCA1\'')
    ;   Ground = true
    ).

check_targets(From) :-
    findall(Name/Arity, ( declared(mode(head, _, Head), _), functor(Head, Name, Arity) ), Targets),
    (   example(Id, Atom), functor(Atom, Name, Arity), \+ memberchk(Name/Arity, Targets), Id >= From
    ->  example_origin(Id, _, Place),
        refuse('no-head-mode', Place, 'this is an example of `~q`, which has no head mode'-[Name/Arity],
               'correct the example, or declare the predicate with `modeh`')
    ;   true
    ).

check_agreement(First, Second, Atom) :-
    example_origin(First, Label, at(File, Line, _)),
    example_origin(Second, Other, Place),
    (   Label == Other
    ->  true
    ;   flag(ilp_contradictions, Count, Count + 1),
        Count >= 10
    ->  notice(warning, contradictions, all, none,
               'more than 10 examples are both positive and negative', '')
    ;   brief(Atom, Text),
        ( Label == pos -> Words = [negative, positive] ; Words = [positive, negative] ),
        Words = [Here, There],
        notice(warning, contradiction, Second, Place,
               '`~w` is ~w here and ~w at ~w:~d'-[Text, Here, There, File, Line],
               'remove the wrong one; until then both count')
    ).
