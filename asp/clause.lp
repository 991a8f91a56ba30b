% Pick the parts that make the most compressive acceptable clause.
% Input: part(Part,Literals), misses(Part,Group), gives(Part,Output), needs(Output),
%        limits(MaxBody,Noise,MinPos), minacc(Numerator,Denominator),
%        variables(Part,Count), max_variables(Most).
#include "examples.lp".
#defined part/2. #defined misses/2. #defined gives/2. #defined needs/1. #defined variables/2.

{ chosen(Part) : part(Part,_) }.
missed(Group) :- chosen(Part), misses(Part,Group).
covered(Group) :- pos(Group,_), not missed(Group).
covered(Group) :- neg(Group,_), not missed(Group).

:- needs(Output), not chosen(Part) : gives(Part,Output).
:- limits(Most,_,_), #sum { Literals,Part : chosen(Part), part(Part,Literals) } > Most.
:- max_variables(Most), #sum { Count,Part : chosen(Part), variables(Part,Count) } > Most.
:- limits(_,Most,_), #sum { Count,Group : covered(Group), neg(Group,Count) } > Most.
:- limits(_,_,Least), #sum { Count,Group : covered(Group), pos(Group,Count) } < Least.
margin(Group,(Den-Num)*Count) :- pos(Group,Count), minacc(Num,Den), Num > 0.
margin(Group,-Num*Count) :- neg(Group,Count), minacc(Num,_), Num > 0.
:- #sum { Margin,Group : covered(Group), margin(Group,Margin) } < 0.

#minimize { Cost*Literals@1,part,Part : chosen(Part), part(Part,Literals), cost(Cost,_,_) }.
% Of clauses that compress equally, the one that covers fewer negatives.
#minimize { Count@0,Group : covered(Group), neg(Group,Count) }.
#show chosen/1.
