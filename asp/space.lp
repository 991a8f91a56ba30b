% The programs over a Popper bias, in the terms that a bias may constrain.
% Input: the bias, with each constraint made a rule for `violated`;
%        candidate(Predicate,Arity,Variables), slot(Clause), and the facts about tuples:
%        vars(Arity,Variables), var_pos(Variable,Variables,Position),
%        pred_arg_type(Predicate,Position,Type), head_vars(Arity,Variables).
% Connectedness and directions are left to the refinement operator.
#defined bad_body/2. #defined violated/0. #defined pred_arg_type/3. #defined non_datalog/0.

clause(0).
{ clause(C) } :- slot(C), clause(C-1).
head_literal(C,P,A,Vars) :- clause(C), head_pred(P,A), head_vars(A,Vars).
{ body_literal(C,P,A,Vars) } :- clause(C), candidate(P,A,Vars), not bad_body(P,Vars).
:- clause(C), not body_literal(C,_,_,_).

var_member(V,Vars) :- var_pos(V,Vars,_).
head_var(C,V) :- head_literal(C,_,_,Vars), var_member(V,Vars).
body_var(C,V) :- body_literal(C,_,_,Vars), var_member(V,Vars).
clause_var(C,V) :- head_var(C,V).
clause_var(C,V) :- body_var(C,V).
:- not non_datalog, head_var(C,V), not body_var(C,V).

var_type(C,V,T) :- head_literal(C,P,_,Vars), var_pos(V,Vars,I), pred_arg_type(P,I,T).
var_type(C,V,T) :- body_literal(C,P,_,Vars), var_pos(V,Vars,I), pred_arg_type(P,I,T).
:- clause_var(C,V), #count { T : var_type(C,V,T) } > 1.

% Grounded only for a bias that names them, since counting literals is dear.
#program sizes(most).
body_size(C,N) :- clause(C), N = 1..most, #count { P,Vars : body_literal(C,P,_,Vars) } = N.
