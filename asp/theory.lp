% Pick the clauses with the least cost of literals, false positives and false negatives.
% Input: clause(Clause,Literals), covers(Clause,Group), perhaps max_clauses(Most),
%        and earlier(Theory,Clause) for theories that must not come again.
#include "examples.lp".
#defined clause/2. #defined covers/2. #defined max_clauses/1. #defined earlier/2.

{ chosen(Clause) : clause(Clause,_) }.
covered(Group) :- chosen(Clause), covers(Clause,Group).
:- max_clauses(Most), #count { Clause : chosen(Clause) } > Most.
:- earlier(Theory,_), chosen(Clause) : earlier(Theory,Clause).

#minimize { Cost*Literals@1,clause,Clause : chosen(Clause), clause(Clause,Literals), cost(Cost,_,_) }.
#show chosen/1.
