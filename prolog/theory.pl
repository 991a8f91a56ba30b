:- module(ilp_theory, [read_theory/3, theory_terms/3, coded_clauses/2, clause_patterns/2]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, member/2, min_member/2, permutation/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(intern).
:- use_module(modes).
:- use_module(notices).
:- use_module(source).

/** <module> Clauses that come as text: saved theories, and what a user types */

%!  read_theory(+Text, +File, -Clauses) is det.
%   Each clause is [Line, Literals], head first. Each literal is a list of the ways to
%   code it: by each declared template that fits, and last by a template of its own.
read_theory(Text, File, Clauses) :-
    theory_terms(Text, File, Terms),
    coded_clauses(Terms, Clauses).

%!  theory_terms(+Text, +File, -Terms) is det.
%   Term-Place for all but the directives, which are obeyed.
theory_terms(Text, File, Terms) :-
    with_text(Text, File, In, read_terms(In, File, Terms)).

read_terms(In, File, Terms) :-
    next_term(In, aleph, Term, Line),
    Place = at(File, Line, 0),
    (   Term == end_of_file
    ->  Terms = []
    ;   ( nonvar(Term), Term = (:- Directive) -> declare(Directive, Place), Terms = More ; Terms = [Term-Place|More] ),
        read_terms(In, File, More)
    ).

%!  coded_clauses(+Terms, -Clauses) is det.
coded_clauses(Terms, Clauses) :-
    maplist(as_clause, Terms, Read),
    forall(member(Clause, Read), check_calls(Clause, Read)),
    declared_templates(Templates),
    findall([Line, '$ints'(Literals)],
            ( member(clause(Goals, at(_, Line, _)), Read), codings(Templates, Goals, Literals) ),
            Clauses).

% By predicate. A model adds a template for each of its thresholds, too many to look through.
declared_templates(Templates) :-
    findall(Name/Arity-Template,
            ( mode(_, Template, _, _), template(Template, _, Goal), functor(Goal, Name, Arity) ),
            Found),
    sort(Found, Pairs),
    group_pairs_by_key(Pairs, Groups),
    list_to_assoc(Groups, Templates).

as_clause(Term-Place, clause(Goals, Place)) :-
    clause_goals(Term, Goals),
    (   maplist(callable, Goals), Goals = [Head|Body], is_definable(Head), compiles(Body)
    ->  true
    ;   brief(Term, Shown),
        refuse('bad-clause', Place, '`~w` cannot be a rule of a theory'-[Shown],
               'write it as in `active(D) :- has_ring(D, R), aromatic(R).`')
    ).

% A goal such as `\+ 1` is callable, but no clause can hold it.
compiles(Goals) :-
    conjunction(Goals, Body),
    catch(assertz((never_called :- Body), Reference), error(_, _), fail),
    erase(Reference).

is_definable(Head) :-
    Head \= _:_,
    \+ functor(Head, [], _),
    ( predicate_property(user:Head, defined) -> predicate_property(user:Head, dynamic) ; true ).

% Only what preamble/2 writes, so that reading a theory runs nothing.
declare(Directive, Place) :-
    (   ground(Directive), catch(declared(Directive), error(_, _), fail)
    ->  true
    ;   refuse('bad-directive', Place, 'a theory cannot hold this directive', 'move it to the background')
    ).

declared(op(Priority, Type, Name)) :-
    op(Priority, Type, user:Name).
declared(table(Name/Arity)) :-
    functor(Head, Name, Arity),
    Head =.. [_|Slots],
    template_id(Slots, Head, Template),
    table_targets([Template]).
declared(dynamic(Name/Arity)) :-
    dynamic(user:Name/Arity).
declared(Directive) :-
    functor(Directive, Name, 1),
    memberchk(Name, [encoding, multifile, discontiguous, redefine_system_predicate]).

check_calls(clause([_|Body], Place), Clauses) :-
    (   member(Goal, Body),
        goal_indicator(Goal, Name/Arity),
        functor(Called, Name, Arity),
        Called \= _:_,
        \+ predicate_property(user:Called, defined),
        \+ memberchk(clause([Called|_], _), Clauses)
    ->  refuse('undefined-predicate', Place, 'this rule calls `~q`, which the task does not define'-[Name/Arity],
               'check its name and arguments, and that the task has the background that the rule was made for')
    ;   true
    ).

codings(Templates, Goals, Literals) :-
    term_variables(Goals, Variables),
    maplist(goal_codings(Templates, Goals, Variables), Goals, Literals).

goal_codings(Templates, Goals, Variables, Goal, Codings) :-
    findall(Code, declared_coding(Templates, Goals, Variables, Goal, Code), Found),
    sort(Found, Declared),
    encode_goal(Variables, Goal, Own),
    append(Declared, [Own], Codings).

% A template's other variables belong to a negation, and must stay its own.
declared_coding(Templates, Goals, Variables, Goal, [Template|Arguments]) :-
    functor(Goal, Name, Arity),
    get_assoc(Name/Arity, Templates, Own),
    member(Template, Own),
    template(Template, Slots, Pattern),
    subsumes_term(Pattern, Goal),
    term_variables(Slots-Pattern, All),
    append(Slots, Local, All),
    Pattern = Goal,
    forall(member(Each, Local), ( var(Each), occurrences_of_var(Each, Goals, 1) )),
    maplist(argument(Variables), Slots, Arguments).

argument(Variables, Slot, Argument) :-
    (   var(Slot)
    ->  variable_number(Variables, Slot, Argument)
    ;   ground(Slot), term_id(Slot, Id), Argument is \ Id
    ).

%!  clause_patterns(+Codes, -Patterns) is det.
%   A text for each clause that ignores its variables' names, its literals' order and its cuts.
clause_patterns(Codes, Patterns) :-
    maplist(clause_pattern, Codes, Patterns).

clause_pattern(Code, Pattern) :-
    decode_literals(Code, [Head|Body], [], _),
    Code = [_|BodyCode],
    numbervars(Head, 0, Next),
    maplist(keyed, BodyCode, Body, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    pairs_values(Grouped, Ties),
    findall(Goals,
            ( limit(720, maplist(permutation, Ties, Orders)), append(Orders, Goals), numbervars(Goals, Next, _) ),
            Writings),
    min_member(Least, Writings),
    format(atom(Pattern), '~q', [Head-Least]).

keyed([Template|_], Written, Key-Goal) :-
    (   traits(Template, Traits), memberchk(comparison, Traits)
    ->  Written =.. [Name|Arguments],
        maplist(without_cut, Arguments, Open),
        Goal =.. [Name|Open]
    ;   Goal = Written
    ),
    copy_term(Goal, Key),
    numbervars(Key, 1000, _).

without_cut(Argument, Open) :-
    ( number(Argument) -> Open = cut ; Open = Argument ).
