:- modeh(1, returns(+customer)).
:- modeb(*, bought(+customer, #product)).
:- modeb(*, bought(+customer, -product)).
:- modeb(1, brand(+product, #brand)).
:- modeb(1, town(+customer, #town)).
:- determination(returns/1, bought/2).
:- determination(returns/1, brand/2).
:- determination(returns/1, town/2).
