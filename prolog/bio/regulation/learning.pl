% The examples are in regulation.f, and those held out are in held_out.f. No regulator is an
% example, and no other gene's values are in the background. Keep it so when you add knowledge,
% or a gene may be predicted from its own level.

:- set(dependent, 3).
:- set(train_pos, 'regulation.f').
:- set(test_pos, 'held_out.f').
:- set(lookahead, 1).
:- set(ensemble, boost).
:- set(minimal_cases, 5).
