:- module(ilp_explain, [explanation/5]).
:- set_module(base(system)).
:- use_module(library(apply), [include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(dialect).
:- use_module(english).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).
:- use_module(notices).
:- use_module(proof).
:- use_module(prove).

/** <module> Why a theory covers an example, or does not

Every verdict comes from a real call. It is [Word, Cause], where Word is
`covered`, `failed`, `raised` or `undecided`. A goal is shown as [Text, Reading].
*/

%!  explanation(+Named, +Text, +Dependent, +Size, -Explanation) is det.
%   Named is as for clause_texts/2, and Size as for proof_trees/3. Dependent is the
%   place of the class argument, or 0. Explanation is [Example, Labels, Verdict,
%   Trees, Rules], where Trees is the proof if only the background has one.
explanation(Named, Text, Dependent, Size, [Shown, Labels, Verdict, Trees, Rules]) :-
    findall(Code, member([Code, _], Named), Codes),
    read_example(Text, Codes, Dependent, Atom),
    shown([], Atom, Shown),
    findall(Each, label(Atom, Dependent, Each), Found),
    sort(Found, Labels),
    with_final_theory(Codes, [0-Atom], verdicts(Named, Atom, Size, Verdict, Trees, Rules)).

verdicts(Named, Atom, Size, Verdict, Trees, Rules) :-
    verdict(\+ \+ user:Atom, Verdict),
    findall(Rule, ( member(Each, Named), once(rule_outcome(Each, Atom, Size, Rule)) ), Rules),
    (   Verdict = [covered, _], \+ memberchk([[covered, _]|_], Rules)
    ->  proof(true, Atom, Size, Trees)
    ;   Trees = []
    ).

read_example(Text, Codes, Dependent, Atom) :-
    findall(Head, target(Codes, Head), Heads),
    ignore(catch(parsed(Text, Term), error(Formal, _), true)),
    (   callable(Term), \+ \+ memberchk(Term, Heads)
    ->  Atom = Term
    ;   identified(Text, Term, Heads, Dependent, Atom)
    ->  true
    ;   ( example(Id, _) -> example_texts([Id], [[Sample, _]]) ; Sample = 'active(d1)' ),
        Help = 'write it as in `~w`, quoted for the shell'-[Sample],
        (   nonvar(Formal)
        ->  message_text(error(Formal, _), Cause),
            downcase_atom(Cause, Lower),
            refuse(syntax, none, 'cannot read the example `~w`: ~w'-[Text, Lower], Help)
        ;   Heads = [First|_], functor(First, Name, Arity),
            refuse('bad-example', none,
                   '`~w` is not an atom of `~q`, nor the identifier of one example'-[Text, Name/Arity], Help)
        )
    ).

target(Codes, Head) :-
    (   declared(mode(head, _, Atom), _)
    ;   member(Code, Codes), decode_clause(Code, Atom, _)
    ),
    functor(Atom, Name, Arity),
    functor(Head, Name, Arity).

parsed(Text, Term) :-
    split_string(Text, "", " \t\n", [Trimmed]),
    ( string_concat(Bare, ".", Trimmed) -> true ; Bare = Trimmed ),
    string_concat(Bare, "\n.", Closed),
    setup_call_cleanup(open_string(Closed, In),
                       ( read_term(In, Read, [module(user), quasi_quotations(_)]), read_string(In, _, Rest) ),
                       close(In)),
    ( Rest == "" -> Term = Read ; throw(error(syntax_error('more than one term'), _)) ).

% The atom that has this as its only argument besides a class: an example, or else a new one about
% something that the facts mention. As written comes first: `007` is not 7.
identified(Text, Term, Heads, Dependent, Atom) :-
    atom_string(Name, Text),
    member(Source, [examples, facts]),
    member(Key, [Name, Term]),
    atomic(Key),
    member(Atom, Heads),
    Atom =.. [_|Arguments],
    ( Dependent > 0 -> nth1(Dependent, Arguments, _, [Key]) ; Arguments = [Key] ),
    ( Source == examples -> \+ \+ example(_, Atom) ; is_mentioned(Key) ).

is_mentioned(Key) :-
    explored(Module:Name/Arity),
    functor(Fact, Name, Arity),
    arg(_, Fact, Key),
    clause(Module:Fact, true),
    !.

label(Atom, 0, Label) :-
    ground(Atom),
    example(Id, Atom),
    example_origin(Id, Sign, _),
    memberchk(Sign-Label, [pos-positive, neg-negative]).
label(Asked, Dependent, Label) :-
    Dependent > 0,
    with_argument(Asked, Dependent, Class, Atom),
    term_variables(Atom, [_]),
    example(Id, Atom),
    example_origin(Id, pos, _),
    format(atom(Label), '~w', [Class]).

verdict(Goal, Verdict) :-
    inference_limit(Limit),
    watching_depth(bounded(Goal, Limit, Outcome), CutOff),
    (   Outcome == true
    ->  Verdict = [covered, '']
    ;   Outcome = stopped(Why)
    ->  ( ran_out(Why) -> Word = undecided ; Word = raised ),
        stop_cause(Why, Limit, Cause),
        Verdict = [Word, Cause]
    ;   CutOff = [Indicator|_]
    ->  format(atom(Cause), 'the depth bound cut off `~q`', [Indicator]),
        Verdict = [failed, Cause]
    ;   Verdict = [failed, '']
    ).

% [Verdict, Head, Trees] if it covers. If not, [Verdict, Position, Bindings, Tries, Subject],
% where the head is at position 0, and Subject names the literal's first argument.
rule_outcome([Code, Names], Atom, Size, [Verdict|Details]) :-
    decode_literals(Code, [Head|Goals], [], Variables),
    maplist(binding(Variables), Names, All),
    include(is_named, All, Bindings),
    maplist(as_written(Bindings), Goals, Written),
    (   Head = Atom
    ->  first_failure(Head, [], Goals, Prefix, Verdict),
        (   Verdict = [covered, _]
        ->  conjunction(Goals, Body),
            proof(Head, Body, Size, Trees),
            shown([], Head, Shown),
            Details = [Shown, Trees]
        ;   append(Prefix, [Goal|_], Goals),
            length([Goal|Prefix], Position),
            nth1(Position, Written, Subject-Places),
            tries(Head, Prefix, Goal, Places, Bindings, Verdict, Tries),
            ignore(bounded_prefix(Head, Prefix)),
            findall([Name, Text],
                    ( member(Name = Value, Bindings), nonvar(Value), short_text([], Value, Text) ),
                    Values),
            Details = [Position, Values, Tries, Subject]
        )
    ;   Verdict = [failed, ''],
        Details = [0, [], [], '']
    ).

is_named(Name = _) :-
    Name \== '_'.

% The name of a goal's first argument, and the places of its constants, before the example binds them.
as_written(Bindings, Goal, Subject-Places) :-
    (   compound(Goal), arg(1, Goal, First), member(Subject = Variable, Bindings), Variable == First
    ->  true
    ;   Subject = ''
    ),
    findall(Place, ( compound(Goal), arg(Place, Goal, Argument), ground(Argument) ), Places).

% Prolog's search for a prefix is the start of its search for the whole body.
first_failure(Head, Done, Goals, Prefix, Verdict) :-
    (   Goals = [Goal|Rest]
    ->  append(Done, [Goal], Longer),
        verdict(\+ \+ prefix(Head, Longer), Own),
        ( Own = [covered, _] -> first_failure(Head, Longer, Rest, Prefix, Verdict) ; Prefix = Done, Verdict = Own )
    ;   Verdict = [covered, '']
    ).

prefix(Head, Goals) :-
    conjunction(Goals, Body),
    entered(user:Head, user:Body).

bounded_prefix(Head, Goals) :-
    inference_limit(Limit),
    bounded(prefix(Head, Goals), Limit, true).

proof(Head, Body, Size, Shown) :-
    inference_limit(Limit),
    Generous is 100 * Limit,
    (   bounded(entered(user:Head, body_steps(Body, Steps)), Generous, true)
    ->  proof_trees(Steps, Size, Trees)
    ;   Trees = [tree(Body, omitted, [])]  % a program with side effects need not repeat itself
    ),
    maplist(shown_tree, Trees, Shown).

shown_tree(tree(Goal, Kind, Trees), [Shown, Kind, Children]) :-
    shown([], Goal, Shown),
    maplist(shown_tree, Trees, Children).

shown(Bindings, Goal, [Text, Reading]) :-
    copy_term_nat(Bindings-Goal, Names-Plain),
    short_text(Names, Plain, Text),
    reading([], Plain, Reading).

% Each try is [Call, Found]: a call of the failing goal, and what holds in its stead.
tries(Head, Prefix, Goal, Places, Bindings, [Word, _], Tries) :-
    ( Word == failed -> Most = 6 ; Most = 1 ),
    inference_limit(Limit),
    first_answers(Most, Goal-Bindings, distinct(Goal, prefix(Head, Prefix)), Limit, Calls),
    findall([Shown, Found],
            ( member(Call-Names, Calls),
              shown(Names, Call, Shown),
              ( Word == failed -> instead(Call, Places, Found) ; Found = [] )
            ),
            Tries).

instead(Call, Places, Found) :-
    (   loosened(Call, Places, Open),
        first_answers(3, Open, distinct(Open, user:Open), 100 000, Answers),
        Answers \== []
    ->  maplist(shown([]), Answers, Found)
    ;   Found = []
    ).

% Free the rule's own constants or, if it has none here, the last of several arguments.
loosened(Call, _, Inner) :-
    negation(Call, Inner),
    !.
loosened(Call, Places, Open) :-
    home(user:Call, _),
    \+ reading([], Call, [test|_]),
    functor(Call, Name, Arity),
    Arity > 1,
    ( Places == [] -> Free = [Arity] ; Free = Places ),
    Call =.. [_|Arguments],
    findall(Place, between(1, Arity, Place), Numbers),
    maplist(unless_free(Free), Numbers, Arguments, Loose),
    Open =.. [Name|Loose].

unless_free(Free, Place, Argument, Loose) :-
    ( memberchk(Place, Free) -> true ; Loose = Argument ).

% Those found before Goal ran out or raised count too.
first_answers(Most, Template, Goal, Limit, Answers) :-
    Store = found([]),
    bounded(forall(limit(Most, Goal),
                   ( arg(1, Store, Old), append(Old, [Template], New), nb_setarg(1, Store, New) )),
            Limit, _),
    arg(1, Store, Answers).
