:- modeh(1, trusts(+person, +person)).
:- modeb(*, follows(+person, -person)).
:- modeb(1, verified(+person)).
:- modeb(1, moderator(+person)).
:- modeb(1, region(+person, -region)).
:- determination(trusts/2, follows/2).
:- determination(trusts/2, verified/1).
:- determination(trusts/2, moderator/1).
:- determination(trusts/2, region/2).
:- set(i, 3).
:- set(clauselength, 5).
