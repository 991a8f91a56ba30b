:- use_module(library(plunit)).
:- use_module(guard).

:- dynamic count_down/1.
count_down(0).
count_down(N) :- N > 0, M is N - 1, count_down(M).

:- set_limits(5, 10 000), limit_depth(ilp_depth, user:count_down(_)).

:- begin_tests(guard).

test(success, Outcome == true) :-
    bounded(true, 100, Outcome).
test(failure, Outcome == false) :-
    bounded(fail, 100, Outcome).
test(running_out_is_not_failing, Outcome == stopped(exhausted)) :-
    bounded(( repeat, fail ), 100, Outcome).
test(a_caught_limit_still_counts, Outcome == stopped(exhausted)) :-
    bounded(catch(( repeat, fail ), _, true), 100, Outcome).
test(an_error_is_an_outcome, true(subsumes_term(stopped(error(type_error(_, _), _)), Outcome))) :-
    bounded(atom_length(f(x), _), 1000, Outcome).
test(answers_before_a_stop_are_kept, Answers-Complete == [1, 2]-false) :-
    solutions(X, ( between(1, 2, X) ; repeat, fail ), slow, Answers, Complete).
test(within_the_depth, CutOff == []) :-
    watching_depth(user:count_down(4), CutOff).
test(beyond_the_depth, CutOff == [count_down/1]) :-
    watching_depth(\+ user:count_down(5), CutOff).
test(hooks_have_no_depth, nondet) :-
    without_depth_limit(ilp_depth, user:count_down(50)).

:- end_tests(guard).
