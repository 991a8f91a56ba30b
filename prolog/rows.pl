:- module(ilp_rows, [send_rows/3]).
:- set_module(base(system)).
:- use_module(library(lists), [append/3]).
:- use_module(intern).
:- use_module(wire).

/** <module> Tables of ids, of any length in a fixed amount of memory */

:- meta_predicate send_rows(+, +, 0).
:- dynamic row/1.

%!  send_rows(+Integers, +Terms, :Goal) is det.
%   For each solution, send the integers and then the ids of the terms. Compiling that as a
%   clause is much quicker than walking the lists each time.
send_rows(Integers, Terms, Goal) :-
    interning(Terms, Ids, Interning),
    append(Integers, Ids, Cells),
    Row =.. [r|Cells],  % a third of the size of a list
    setup_call_cleanup(assertz((row(Row) :- Goal, Interning), Reference),
                       forall(findnsols(20 000, Each, row(Each), Rows), send_integers(Rows)),
                       erase(Reference)).
