:- module(ilp_example_files, [read_examples/2, labels/2, check_examples/3]).
:- set_module(base(system)).
:- use_module(dialect).
:- use_module(examples).
:- use_module(notices).
:- use_module(source).

/** <module> Reading examples, and checking them */

%!  read_examples(+File, +Label) is det.
%   Label is `pos`, `neg`, or `marked` if the file says which each is, as
%   `Atom.` and `:- Atom.` or as pos/1 and neg/1. Nothing in the file is run.
read_examples(File, Label) :-
    ( Label == marked -> Dialect = progol ; Dialect = aleph ),
    with_source(File, In, read_each(In, Dialect, File, Label, none)).

% After an example of a target, a run of those written in the same way skips every check.
read_each(In, Dialect, File, Label, Last) :-
    (   Last = like(Term, Atom, Own)
    ->  stream_property(In, position(Start)),
        example_count(First),
        Store = ( subsumes_term(Term, Read), Read = Term, source_location(_, Row), store_example(Own, Atom, at(File, Row, 0)) ),
        catch(term_after_run(In, Store, Read, Line), ilp(refused(_)), read_again(In, Dialect, Start, First, Read, Line))
    ;   next_term(In, Dialect, Read, Line)
    ),
    (   Read == end_of_file
    ->  true
    ;   read_one(Read, Label, at(File, Line, 0)),
        ( likeness(Read, Label, Next) -> true ; Next = none ),
        read_each(In, Dialect, File, Label, Next)
    ).

% What ended the run may be one of Progol's directives.
read_again(In, Dialect, Start, First, Term, Line) :-
    set_stream_position(In, Start),
    example_count(Count),
    forall(( between(First, Count, Number), Number < Count ), read(In, _)),
    next_term(In, Dialect, Term, Line).

likeness(Term, Label, like(General, Atom, Own)) :-
    (   has_head_mode(Term)
    ->  Example = Term, General = Atom, ( Label == marked -> Own = pos ; Own = Label )
    ;   Label == marked,
        Term =.. [Mark, Example], memberchk(Mark-Own, [pos-pos, neg-neg, (:-)-neg]),
        callable(Example), has_head_mode(Example),
        General =.. [Mark, Atom]
    ),
    functor(Example, Name, Arity),
    functor(Atom, Name, Arity).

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
%   1 for each positive case from number From on, and 0 for each negative.
labels(From, '$ints'(Labels)) :-
    findall(Bit, ( as_read(Id, _, Label, _), Id >= From, ( Label == pos -> Bit = 1 ; Bit = 0 ) ), Labels).

%!  check_examples(+From, +Position, -Ground) is det.
%   Report contradictions and strays among the cases from number From on. Position is that of
%   their class, or 0.
check_examples(From, Position, Ground) :-
    check_targets(From),
    (   ( Position > 0 ; as_read(Negative, _, neg, _), Negative >= From )
    ->  trie_new(Seen),
        forall(( as_read(Id, Atom, _, _), Id >= From, labelled(Position, Atom, Key) ),
               ( trie_lookup(Seen, Key, First) -> check_agreement(First, Id, Position) ; trie_insert(Seen, Key, Id) )),
        trie_destroy(Seen)
    ;   true
    ),
    (   as_read(Open, Term, _, Place), \+ ground(Term), Open >= From,
        \+ ( Position > 0, with_argument(Term, Position, ?, Classless), ground(Classless) )
    ->  Ground = false,
        notice(warning, 'variable-in-example', From, Place,
               'this example holds a variable, so any instance of it counts as a proof',
               'quote names that start with a capital letter, as in \'BRCA1\'')
    ;   Ground = true
    ).

labelled(Position, Atom, Key) :-
    (   Position > 0
    ->  arg(Position, Atom, Class), \+ is_unknown(Class), with_argument(Atom, Position, ?, Key)
    ;   Key = Atom
    ).

check_targets(From) :-
    findall(Name/Arity, ( declared(mode(head, _, Head), _), functor(Head, Name, Arity) ), Targets),
    (   as_read(Id, Atom, _, Place), functor(Atom, Name, Arity), \+ memberchk(Name/Arity, Targets), Id >= From
    ->  refuse('no-head-mode', Place, 'this is an example of `~q`, which has no head mode'-[Name/Arity],
               'correct the example, or declare the predicate with `modeh`')
    ;   true
    ).

check_agreement(First, Second, Position) :-
    as_read(First, Earlier, Label, at(File, Line, _)),
    as_read(Second, Atom, Other, Place),
    (   Label == Other, ( Position == 0 ; Earlier =@= Atom )
    ->  true
    ;   flag(ilp_contradictions, Count, Count + 1),
        Count >= 10
    ->  notice(warning, contradictions, all, none,
               'more than 10 examples are both positive and negative', '')
    ;   brief(Atom, Text),
        ( Other == neg -> Words = [negative, positive] ; Words = [positive, negative] ),
        Words = [Here, There],
        notice(warning, contradiction, Second, Place,
               '`~w` is ~w here and ~w at ~w:~d'-[Text, Here, There, File, Line],
               'remove the wrong one; until then both count')
    ).
