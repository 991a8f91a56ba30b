% expression(Regulator, Condition, Level): 1, 0 or -1. A missing value has no fact.
% log_ratio(Regulator, Condition, Ratio): the value that the level comes from.

:- dynamic expression/3, log_ratio/3.
:- consult('regulators.pl').

:- modeb(1, expression(#regulator, +condition, #level)).
% To let a tree choose its own thresholds, which takes longer, add:
% :- modeb(1, log_ratio(#regulator, +condition, -ratio)).
% :- modeb(1, +ratio >= #ratio).

english(expression(Regulator, Condition, 1), [Regulator, 'is up in', Condition]).
english(expression(Regulator, Condition, 0), [Regulator, 'is unchanged in', Condition]).
english(expression(Regulator, Condition, -1), [Regulator, 'is down in', Condition]).
english(log_ratio(Regulator, Condition, Ratio),
        ['the log ratio of', Regulator, in, Condition, is, Ratio]).
