:- module(ilp_ace, [load_ace/5, define_mode_predicates/0, background_text/1]).
:- set_module(base(system)).
:- use_module(library(listing), [portray_clause/3]).
:- use_module(ace_cases).
:- use_module(ace_modes).
:- use_module(ace_settings).
:- use_module(ace_slots).
:- use_module(dialect).
:- use_module(load).
:- use_module(owned).
:- use_module(source).

/** <module> Loading an ACE task */

%!  load_ace(+Settings, +Background, +Data, +Classes, -Varies) is det.
%   Background is a file or `none`, and Data a list of files. Classes, unless empty, are those
%   of a theory, which the models need not hold.
%   Varies says whether any constants depend on which cases are selected.
load_ace(Settings, Background, Data, Classes, Varies) :-
    load_background(Background, ace),
    ( Classes == [] -> true ; declare_all([set(classes, Classes)], none) ),
    read_ace_settings(Settings),
    read_cases(Data),
    declare_ace_modes(Dependent),
    target(_, _, _, _, Place),
    declare_all([set(dependent, Dependent)], Place),
    ( ilp_ace_constants:generator(_, _) -> Varies = true ; Varies = false ).

%!  define_mode_predicates is det.
%   New cases need not have facts of every predicate that a theory calls.
define_mode_predicates :-
    forall(( declared(mode(body, _, Atom), _), literal(Atom, Literal), \+ predicate_property(user:Literal, defined) ),
           ( functor(Literal, Name, Arity), own_predicate(Name/Arity) )).

%!  background_text(-Text) is det.
%   The background as it is held, in the key form and without the target, for plain SWI-Prolog.
background_text(Text) :-
    head(Target, _, _),
    functor(Target, Name, Arity),
    sources(Files),
    with_output_to(atom(Text),
                   ( written((:- encoding(utf8))),
                     forall(( lists:member(File, Files), source_file_property(File, module(_)) ),
                            written((:- use_module(File)))),
                     forall(( own_head(Head), \+ functor(Head, Name, Arity) ), write_predicate(Head))
                   )).

write_predicate(Head) :-
    functor(Head, Name, Arity),
    nl,
    ( current_predicate(system:Name/Arity) -> written((:- redefine_system_predicate(Head))) ; true ),
    ( predicate_property(user:Head, tabled) -> written((:- table(Name/Arity))) ; true ),
    written((:- dynamic(Name/Arity))),
    forall(clause(user:Head, Body), written((Head :- Body))).

% Without the user's operators, which the file does not declare.
written(Clause) :-
    portray_clause(current_output, Clause, [module(ilp_ace)]).
