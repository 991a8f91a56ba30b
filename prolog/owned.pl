:- module(ilp_owned, [own_predicate/1, own_head/1, forget_predicate/1]).
:- set_module(base(system)).
:- use_module(notices).

/** <module> The predicates of `user` that are the task's own */

%!  own_predicate(+Indicator) is det.
%   Make it a dynamic predicate of `user`, hiding any built-in or imported one.
own_predicate(Name/Arity) :-
    functor(Head, Name, Arity),
    (   current_predicate(user:Name/Arity),
        predicate_property(user:Head, imported_from(Module)),
        Module \== ilp_peer,
        \+ predicate_property(user:Head, multifile)
    ->  redefine_system_predicate(user:Head)
    ;   true
    ),
    catch(dynamic(user:Name/Arity), error(permission_error(_, _, _), _),
          ( redefine_system_predicate(user:Head), dynamic(user:Name/Arity) )).

%!  own_head(?Head) is nondet.
%   Head is of a predicate that the task has given to `user`.
own_head(Head) :-
    ( var(Head) -> true ; functor(Head, Name, Arity) ),
    current_predicate(user:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(user:Head, dynamic),
    \+ predicate_property(user:Head, imported_from(_)),
    ( ilp_notices:defined_at(Name, Arity, _) -> true ; \+ predicate_property(user:Head, multifile), \+ is_hook(Name) ).

% SWI-Prolog declares these in `user`.
is_hook(Name) :-
    (   sub_atom(Name, 0, _, _, $)
    ;   memberchk(Name, [thread_message_hook, expand_answer, expand_query, prolog_load_file, exception, portray])
    ),
    !.

%!  forget_predicate(+Indicator) is det.
forget_predicate(Name/Arity) :-
    functor(Head, Name, Arity),
    (   own_head(Head)
    ->  retractall(user:Head),
        abolish(user:Name/Arity)
    ;   true
    ).
