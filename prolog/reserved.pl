:- module(ilp_reserved, [reserved_predicates/1]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(dialect).

/** <module> Names that a generated predicate or type must not take */

%!  reserved_predicates(-Pairs) is det.
%   [Name, Arity] for each built-in, library predicate, operator, declaration and hook.
%   It installs the dialect, so it is for a process that holds no task.
reserved_predicates(Pairs) :-
    install_dialect,
    findall([Name, Arity], ( reserved(Name, Arity), atom(Name) ), Pairs).

reserved(Name, Arity) :-
    member(Module, [system, ilp_peer, user]),
    current_predicate(Module:Name/Arity).
reserved(Name, Arity) :-
    '$in_library'(Name, Arity, _).
reserved(Name, Arity) :-
    (   current_op(_, _, user:Name)
    ;   member(Name, [prune, cost, refine, english, false, aleph_false, pos, neg, end_of_file])
    ),
    between(1, 3, Arity).
