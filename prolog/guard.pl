:- module(ilp_guard,
          [ set_limits/2, forget_costs/0, bounded/3, guarded/3, solutions/5, ran_out/1, inference_limit/1,
            stop_cause/3, limit_depth/2, without_depth_limit/2, watching_depth/2, report_depth/1,
            forbid_halt/0, fail_for_want_of_inputs/0
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(notices).

/** <module> Running the user's program within limits

Running out is not failing: a stopped goal has its own outcome.
Exceptions of the form ilp(_) are ours, and pass through every guard.
*/

:- meta_predicate
    bounded(0, +, -), guarded(0, +, -), solutions(?, 0, +, -, -),
    without_depth_limit(+, 0), watching_depth(0, -).
:- dynamic limits/2, lowered/2, dearest/2, collected/1, cut_off/1, is_undirected/0.

%!  set_limits(+Depth, +Inferences) is det.
set_limits(Depth, Inferences) :-
    retractall(limits(_, _)),
    forget_costs,
    assertz(limits(Depth, Inferences)),
    nb_setval(ilp_depth, Depth),
    nb_setval(ilp_target_depth, Depth).

%!  forget_costs is det.
%   Give every predicate the full limit again.
forget_costs :-
    retractall(lowered(_, _)),
    retractall(dearest(_, _)).

inference_limit(Limit) :-
    limits(_, Limit).

%!  bounded(:Goal, +Limit, -Outcome) is det.
%   Outcome is `true`, `false` or stopped(Why), where Why is `exhausted` or an error.
bounded(Goal, Limit, Outcome) :-
    bounded(Goal, Limit, Outcome, _).

bounded(Goal, Limit, Outcome, Used) :-
    statistics(inferences, Before),
    (   catch(call_with_inference_limit(Goal, Limit, Status), Error, true)
    ->  Ended = true
    ;   Ended = false
    ),
    statistics(inferences, After),
    Used is After - Before,
    (   nonvar(Error)
    ->  (   ours(Error) -> throw(Error)
        ;   is_undirected, Error = error(instantiation_error, _) -> Outcome = false
        ;   Outcome = stopped(Error)
        )
    ;   ( Status == inference_limit_exceeded ; Used > Limit )  % the user may have caught it
    ->  Outcome = stopped(exhausted)
    ;   Outcome = Ended
    ).

ours(ilp(_)).

%!  fail_for_want_of_inputs is det.
%   A bias need not give directions, so a call that lacks an input is just not a legal call.
fail_for_want_of_inputs :-
    assertz(is_undirected).

% Once caught, an inference limit is gone. So the user's catch-alls must pass ours on.
:- multifile system:goal_expansion/2.
system:goal_expansion(catch(Goal, Error, Recovery), catch(Goal, Error, (ilp_guard:pass_on(Error), Recovery))) :-
    var(Error),
    \+ subsumes_term((ilp_guard:pass_on(_), _), Recovery),
    nb_current(ilp_busy, true),
    prolog_load_context(module, Module),
    module_property(Module, class(user)).

:- public pass_on/1.
pass_on(Error) :-
    ( ( ours(Error) ; Error == inference_limit_exceeded ) -> throw(Error) ; true ).

%!  guarded(:Goal, +Call, -Outcome) is det.
%   As bounded/3, where Goal runs the user's Call. Tells the user of any stop.
%   A predicate that keeps running out gets a smaller limit each time, down to
%   well above its dearest finished call, so that a loop is not paid for in full
%   on every example.
guarded(Goal, Call, Outcome) :-
    functor(Call, Name, Arity),
    ( lowered(Name/Arity, Limit) -> true ; limits(_, Limit) ),
    statistics(inferences, Start),
    catch(bounded(Goal, Limit, Outcome, Used), ilp(Why), abandon(Why, Call, Start)),
    (   Outcome = stopped(Why)
    ->  complain(Why, Call, Limit),
        lower_limit(Why, Name/Arity, Limit)
    ;   Used > 2000, \+ ( dearest(Name/Arity, Most), Most >= Used )
    ->  retractall(dearest(Name/Arity, _)),
        assertz(dearest(Name/Arity, Used))
    ;   true
    ).

%!  ran_out(+Why) is semidet.
%   The goal might have had more answers. After any other error it has no more.
ran_out(exhausted).
ran_out(error(resource_error(_), _)).

lower_limit(Why, Indicator, Limit) :-
    (   ran_out(Why)
    ->  ( dearest(Indicator, Most) -> true ; Most = 2000 ),
        Lower is min(Limit, max(Limit // 8, 5 * Most)),
        retractall(lowered(Indicator, _)),
        assertz(lowered(Indicator, Lower))
    ;   true
    ).

abandon(halted, Call, _) :-
    !,
    culprit(Call, Indicator, Place, Text),
    refuse(halt, Place, '`~q` called `halt` or `abort` while proving `~w`'-[Indicator, Text],
           'remove the call; use `fail` to reject a case').
abandon(Why, Call, Start) :-
    statistics(inferences, Now),
    (   Why == interrupted, Now - Start > 100 000
    ->  culprit(Call, Indicator, Place, Text),
        notice(warning, 'slow-predicate', Indicator, Place,
               '`~q` was still proving `~w` when the run was stopped'-[Indicator, Text],
               'check that it terminates, or remove its mode')
    ;   true
    ),
    throw(ilp(Why)).

culprit(Call, Name/Arity, Place, Text) :-
    ( ( Call = (\+ Inner) ; Call = not(Inner) ), callable(Inner) -> true ; Inner = Call ),
    functor(Inner, Name, Arity),
    definition_place(Name/Arity, Place),
    brief(Call, Text).

%!  complain(+Why, +Call, +Limit) is det.
complain(Why, Call, Limit) :-
    functor(Call, Name, Arity),
    stop_code(Why, Code),
    (   ilp_notices:noticed(Code, Name/Arity)
    ->  true
    ;   culprit(Call, Indicator, Place, Text),
        stop_wording(Code, Why, Limit, What, Help),
        ( ran_out(Why) -> Verdict = 'is undecided on' ; Verdict = 'is taken to fail on' ),
        notice(warning, Code, Name/Arity, Place,
               '`~q` ~w `~w`: ~w'-[Indicator, Verdict, Text, What], Help)
    ).

%!  stop_cause(+Why, +Limit, -Text) is det.
stop_cause(Why, Limit, Text) :-
    stop_code(Why, Code),
    stop_wording(Code, Why, Limit, Text, _).

stop_code(exhausted, 'inference-limit') :- !.
stop_code(error(resource_error(_), _), 'stack-overflow') :- !.
stop_code(_, 'proof-error').

stop_wording('inference-limit', _, Limit, What,
             'check that it terminates; if it is only slow, raise `--set inferences=N`') :-
    format(atom(What), 'no end after ~D inferences', [Limit]).
stop_wording('stack-overflow', _, _, 'stack overflow',
             'look for recursion without a base case, or a term that grows without bound').
stop_wording('proof-error', Error, _, What,
             'plain `swipl` will raise this error; correct the mode, or test the arguments first, as with `number/1`') :-
    message_text(Error, What).

%!  solutions(?Template, :Goal, +Call, -Answers, -Complete) is det.
%   findall/3 under guarded/3. If Goal is stopped, Answers are its first few.
solutions(Template, Goal, Call, Answers, Complete) :-
    guarded(findall(Template, Goal, All), Call, Outcome),
    (   Outcome == true, acyclic_term(All)
    ->  Answers = All, Complete = true
    ;   Outcome = stopped(Why)
    ->  ( ran_out(Why) -> Complete = false ; Complete = true ),
        retractall(collected(_)),
        (   Why = error(resource_error(_), _)
        ->  true
        ;   bounded(forall(Goal, assertz(collected(Template))), 5000, _)
        ),
        findall(Answer, retract(collected(Answer)), Answers)
    ;   Answers = [], Complete = true,
        ( Outcome == true -> complain(error(representation_error(acyclic_term), _), Call, 0) ; true )
    ).

%!  limit_depth(+Counter, +Head) is det.
%   Count calls of a recursive predicate against the task's depth bound. Only
%   recursion in the user's own code counts, so libraries and tabling work at
%   any depth, and a cut-off can be put down to one predicate. Targets count on
%   `ilp_target_depth` and others on `ilp_depth`, so that a background call
%   answers the same inside a theory as it does for the answer tables.
limit_depth(Counter, Module:Head) :-
    functor(Head, Name, Arity),
    (   limits(Bound, _), Bound < 1 000 000 000
    ->  wrap_predicate(Module:Head, ilp_depth, Wrapped,
                       ( ilp_guard:descend(Counter, Name/Arity, Depth), Wrapped, b_setval(Counter, Depth) ))
    ;   true
    ).

:- public descend/3.
descend(Counter, Indicator, Depth) :-
    b_getval(Counter, Depth),
    (   Depth > 0
    ->  Deeper is Depth - 1,
        b_setval(Counter, Deeper)
    ;   \+ cut_off(Indicator),
        assertz(cut_off(Indicator)),
        fail
    ).

%!  without_depth_limit(+Counter, :Goal) is nondet.
without_depth_limit(Counter, Goal) :-
    b_getval(Counter, Depth),
    b_setval(Counter, 1 000 000 000),
    Goal,
    b_setval(Counter, Depth).

%!  watching_depth(:Goal, -Indicators) is semidet.
%   Indicators are the predicates that the depth bound cut off during Goal.
watching_depth(Goal, Indicators) :-
    retractall(cut_off(_)),
    once(Goal),
    findall(Indicator, cut_off(Indicator), Indicators).

%!  report_depth(+Indicators) is det.
report_depth(Indicators) :-
    limits(Depth, _),
    forall(member(Indicator, Indicators),
           ( definition_place(Indicator, Place),
             notice(warning, 'depth-limit', Indicator, Place,
                    'proofs of `~q` were cut off at depth ~d, so plain `swipl` may loop or answer otherwise'-[Indicator, Depth],
                    'if it should recurse deeper, raise `--set depth=N`; if it loops, fix it or table it')
           )).

%!  forbid_halt is det.
%   In the user's code, halt/0,1 and abort/0 raise instead of ending the process.
forbid_halt :-
    wrap_predicate(system:halt(_), ilp_halt, _, throw(ilp(halted))),
    wrap_predicate(system:abort, ilp_halt, _, throw(ilp(halted))).
