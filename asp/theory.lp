% Pick the clauses with the least cost of literals, false positives and false negatives.
% Input: clause(Clause,Literals), covers(Clause,Group).
#include "examples.lp".
#defined clause/2. #defined covers/2.

{ chosen(Clause) : clause(Clause,_) }.
covered(Group) :- chosen(Clause), covers(Clause,Group).

#minimize { Cost*Literals@1,clause,Clause : chosen(Clause), clause(Clause,Literals), cost(Cost,_,_) }.
#show chosen/1.
