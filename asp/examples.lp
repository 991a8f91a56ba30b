% Examples that no candidate tells apart come as one group.
% Input: pos(Group,Count), neg(Group,Count), cost(Literal,FalsePositive,FalseNegative).
% The including program derives covered(Group).
#defined pos/2. #defined neg/2.

#minimize { Cost*Count@1,pos,Group : pos(Group,Count), not covered(Group), cost(_,_,Cost) }.
#minimize { Cost*Count@1,neg,Group : neg(Group,Count), covered(Group), cost(_,Cost,_) }.
