:- module(ilp_load, [load_background/2, add_fact/2, set_root/1]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(dialect).
:- use_module(examples).
:- use_module(facts).
:- use_module(guard).
:- use_module(images).
:- use_module(notices).
:- use_module(owned).
:- use_module(source).

/** <module> Loading the user's program into `user`

Clauses are asserted, not consulted. That is several times faster, and lets a
predicate have clauses in many files or take the name of a library predicate,
as real tasks do. Files that are modules go to SWI-Prolog's own loader.
*/

:- dynamic dialect/1, loaded/1, after_load/2, deferred/3, driven/0, root/1.

%!  set_root(+Folder) is det.
%   Where the task's absolute paths start.
set_root(Folder) :-
    assertz(root(Folder)).

%!  load_background(+File, +Dialect) is det.
%   File may be `none`.
load_background(File, Dialect) :-
    assertz(dialect(Dialect)),
    ( Dialect == popper -> fail_for_want_of_inputs ; Dialect == ace -> true ; install_dialect ),
    file_directory_name(File, Folder),
    working_directory(_, Folder),
    ( File == none -> true ; load_file(File) ),
    forall(retract(after_load(Goal, Place)), run_directive(Goal, Place)),
    forall(retract(deferred(Kind, Term, Place)), sort_progol(Kind, Term, Place)),
    ( Dialect == ace -> load_postponed ; true ),  % its reader goes on to rewrite them
    save_facts,
    set_place(none).

load_file(File) :-
    (   loaded(File)
    ->  true
    ;   assertz(loaded(File)),
        dialect(Dialect),
        with_source(File, In, ( watch_file(File, In), load_terms(In, Dialect, File, []) ))
    ).

% Branches is the stack of open `:- if`s.
load_terms(In, Dialect, File, Branches) :-
    next_term(In, Dialect, First, FirstLine),
    (   Dialect \== progol, ( Branches = [State|_] -> State == live ; true ), \+ in_examples(_), is_plain(First)
    ->  load_facts(In, load_step(Dialect, File), First-FirstLine, Term-Line)
    ;   Term = First, Line = FirstLine
    ),
    (   Term == end_of_file
    ->  true
    ;   subsumes_term((:- module(_, _)), Term)
    ->  keep_facts,
        load_files(user:File, [if(not_loaded), encoding(utf8)])
    ;   subsumes_term((:- encoding(_)), Term)
    ->  Term = (:- encoding(Encoding)),
        run_directive(set_stream(In, encoding(Encoding)), at(File, Line, 0)),
        load_terms(In, Dialect, File, Branches)
    ;   branch(Term, at(File, Line, 0), Branches, Branches1)
    ->  load_terms(In, Dialect, File, Branches1)
    ;   load_term(Term, Dialect, at(File, Line, 0)),
        load_terms(In, Dialect, File, Branches)
    ).

load_step(Dialect, File, Term, Line) :-
    load_term(Term, Dialect, at(File, Line, 0)).

in_examples(Label) :-
    section(Label), Label \== background.

% To be called before the user's code runs.
keep_facts :-
    load_postponed,
    save_facts,
    finish_saving.

% A branch is being taken (`live`), may yet be (`waiting`), or will not be (`dead`).
branch(Term, Place, Branches, Next) :-
    nonvar(Term), Term = (:- Directive), nonvar(Directive),
    step_branch(Directive, Place, Branches, Next),
    !.
branch(_, _, [State|Outer], [State|Outer]) :-
    State \== live.

step_branch(if(Test), Place, Outer, [State|Outer]) :-
    ( Outer = [Around|_], Around \== live -> State = dead ; branch_state(Test, Place, State) ).
step_branch(elif(Test), Place, [Before|Outer], [State|Outer]) :-
    ( Before == waiting -> branch_state(Test, Place, State) ; State = dead ).
step_branch(else, Place, Branches, Next) :-
    step_branch(elif(true), Place, Branches, Next).
step_branch(endif, _, [_|Outer], Outer).

branch_state(Test, Place, State) :-
    run_directive(( Test -> State = live ; State = waiting ), Place).

load_term(Term, _, Place) :-
    \+ callable(Term),
    !,
    brief(Term, Text),
    refuse(syntax, Place, '`~w` is not a clause'-[Text],
           'start a fact with a lower-case name, and a comment with `%`').
load_term((:- Goal), progol, Place) :-
    \+ progol_directive(Goal),
    !,
    assertz(deferred(denial, Goal, Place)).
load_term(Term, _, Place) :-
    ( Term = (:- Goal) ; Term = (?- Goal) ),
    !,
    run_directive(Goal, Place).
load_term(Term, _, Place) :-
    in_examples(Label),
    !,
    add_example(Label, Term, Place).
load_term(Term, Dialect, Place) :-
    ( expands(_) -> keep_facts ; true ),
    catch(( expand_term(Term, Expanded), add_expanded(Expanded, Dialect, Place) ),
          error(Formal, _), bad_clause(Formal, Place)).

fact(Term) :-
    \+ ( functor(Term, Name, 2), memberchk(Name, [:-, -->, =>, :]) ).

bad_clause(Formal, Place) :-
    message_text(error(Formal, _), Text),
    refuse('bad-clause', Place, 'this clause cannot be added: ~w'-[Text],
           'check for a comma where a full stop or `:-` belongs').

add_expanded(Terms, Dialect, Place) :-
    is_list(Terms),
    !,
    forall(member(Term, Terms), add_expanded(Term, Dialect, Place)).
add_expanded((:- Goal), _, Place) :-
    !,
    run_directive(Goal, Place).
add_expanded((false :- Body), _, Place) :-
    !,
    add_clause((aleph_false :- Body), Place).
add_expanded((Head, Guard => Body), _, Place) :-
    !,
    add_clause(?=>(Head, (Guard, !, Body)), Place).
add_expanded(Term, Dialect, Place) :-
    add_clause(Term, Place),
    ( Dialect == progol, fact(Term) -> assertz(deferred(fact, Term, Place)) ; true ).

%!  add_fact(+Fact, +Place) is det.
add_fact(Fact, Place) :-
    functor(Fact, Name, Arity),
    (   ilp_notices:defined_at(Name, Arity, _), current_predicate(user:Name/Arity)
    ->  assertz(user:Fact)
    ;   catch(( own_predicate(Name/Arity), add_clause(Fact, Place) ), error(Formal, _), bad_clause(Formal, Place))
    ).

add_clause(Term, Place) :-
    clause_head(Term, Head),
    must_be(callable, Head),
    functor(Head, Name, Arity),
    (   memberchk(Name/Arity, [(',')/2, (;)/2, (->)/2, (\+)/1, '[|]'/2])
    ->  throw(error(permission_error(define, control_construct, Name/Arity), _))
    ;   Name/Arity \== (:)/2, record_definition(Name/Arity, Place)
    ->  own_predicate(Name/Arity)
    ;   true
    ),
    ( strip_module(Head, _, Plain), is_postponed(Plain) -> load_postponed ; true ),
    assertz(user:Term).

clause_head((Head :- _), Head) :- !.
clause_head((Head => _), Head) :- !.
clause_head(?=>(Head, _), Head) :- !.
clause_head(Head, Head).

progol_directive(Goal) :-
    ( Goal = (First, _) -> true ; First = Goal ),
    callable(First),
    functor(First, Name, Arity),
    (   declaration(First)
    ;   is_list(First)
    ;   current_predicate(system:Name/Arity), \+ memberchk(Name, [not, \+])
    ),
    !.

% Which facts and denials of a Progol file are examples is known only once all modes are.
sort_progol(fact, Atom, Place) :-
    (   is_target(Atom)
    ->  once(( clause(user:Atom, true, Reference), erase(Reference) )),
        add_example(pos, Atom, Place)
    ;   true
    ).
sort_progol(denial, Goal, Place) :-
    (   ground(Goal), is_target(Goal)
    ->  add_example(neg, Goal, Place)
    ;   add_clause((aleph_false :- Goal), Place)
    ).

is_target(Atom) :-
    functor(Atom, Name, Arity),
    functor(Head, Name, Arity),
    once(declared(mode(head, _, Head), _)).

run_directive(Goal, Place) :-
    set_place(Place),
    (   catch(directive(Goal, Place), Error, directive_error(Error, Goal, Place))
    ->  true
    ;   brief(Goal, Text),
        notice(warning, 'directive-failed', Place, Place, 'the directive `~w` failed'-[Text],
               'correct or remove it')
    ).

directive(Goal, _) :-
    var(Goal),
    !,
    throw(error(instantiation_error, _)).
directive((First, Rest), Place) :-
    !,
    directive(First, Place),
    directive(Rest, Place).
directive(Goal, _) :-
    declaration(Goal),
    !,
    declare(Goal).
directive(Goal, Place) :-
    files_to_load(Goal, Specs),
    !,
    forall(( is_list(Specs) -> member(Spec, Specs) ; Spec = Specs ), load_spec(Spec, Place)),
    set_place(Place).
directive(Goal, Place) :-
    ( Goal = initialization(Later) ; Goal = initialization(Later, When), When \== now ),
    !,
    ( When == main -> true ; assertz(after_load(Later, Place)) ).
directive(Goal, _) :-
    ( Goal = discontiguous(Specs) ; Goal = multifile(Specs) ),
    !,
    dynamic(user:Specs).
directive(arithmetic_function(Name/Arity), _) :-
    functor(Function, Name, Arity),
    current_arithmetic_function(Function),  % written for a Prolog that lacked it
    !.
directive(arithmetic_function(Indicator), Place) :-
    !,
    use_module(user:library(arithmetic)),
    expand_term((:- arithmetic_function(Indicator)), Clauses),
    add_expanded(Clauses, aleph, Place).
directive(Goal, _) :-
    ( Goal = dynamic(_) -> true ; keep_facts ),
    user:Goal.

files_to_load([Spec|Specs], [Spec|Specs]).
files_to_load(consult(Specs), Specs).
files_to_load(reconsult(Specs), Specs).
files_to_load(ensure_loaded(Specs), Specs).
files_to_load(include(Spec), Spec).
files_to_load(load_files(Specs), Specs).
files_to_load(load_files(Specs, []), Specs).
files_to_load(use_module(Specs), Specs).

load_spec(Spec, Place) :-
    Place = at(From, _, _),
    (   is_aleph(Spec)
    ->  true
    ;   ( atomic(Spec), is_absolute_file_name(Spec), root(Root) -> atom_concat(Root, Spec, Path) ; Path = Spec ),
        absolute_file_name(Path, File, [ extensions([pl, prolog, '', b]), access(read),
                                         file_errors(fail), relative_to(From) ]),
        exists_file(File)
    ->  ( Spec = library(_) -> ensure_loaded(user:File) ; load_file(File) )
    ;   Spec = library(Name)
    ->  notice(warning, 'missing-library', Name, Place,
               'SWI-Prolog has no `library(~q)`, so it is skipped'-[Name],
               'remove the directive, or install the library')
    ;   refuse('missing-file', Place, 'cannot find the file `~w`'-[Spec],
               'paths are relative to the file that names them; check the spelling and letter case')
    ).

is_aleph(Spec) :-
    ( Spec = library(Path) -> true ; Path = Spec ),
    atomic(Path),
    file_base_name(Path, Base),
    file_name_extension(Name, Extension, Base),
    memberchk(Extension, ['', pl]),
    memberchk(Name, [aleph, aleph_orig, aleph_swi, aleph5, aleph6]).

% Aleph's command, as a script calls it. Within the task that it names, it is skipped.
:- public read_all/3.
read_all(Background, Positives, Negatives) :-
    current_place(Place),
    (   stem_file(Background, b, Place, _, File), \+ loaded(File)
    ->  forall(member(Setting-Stems-Extension, [train_pos-Positives-f, train_neg-Negatives-n]),
               (   findall(Name, stem_file(Stems, Extension, Place, Name, _), [First|Rest])
               ->  declare(set(Setting, [First|Rest]))
               ;   true
               )),
        load_file(File),
        set_place(Place)
    ;   throw(ilp_command(read_all(Background)))
    ).

stem_file(Stems, Extension, at(From, _, _), Name, File) :-
    ( is_list(Stems) -> member(Stem, Stems) ; Stem = Stems ),
    format(atom(Name), '~w.~w', [Stem, Extension]),
    absolute_file_name(Name, File, [access(read), file_errors(fail), relative_to(From)]).

directive_error(ilp_command(Command), _, Place) :-
    !,
    ( driven -> true ; assertz(driven) ),
    functor(Command, Name, _),
    notice(note, 'command-skipped', Name, Place,
           'the call to `~w` is skipped: the command line decides what is run'-[Name], '').
directive_error(ilp(halted), _, _) :-
    driven,  % the end of a script for the peer
    !.
directive_error(ilp(halted), _, Place) :-
    !,
    refuse(halt, Place, 'the background calls `halt` or `abort` while it loads', 'remove the call').
directive_error(ilp(interrupted), Goal, Place) :-
    !,
    brief(Goal, Text),
    notice(warning, 'slow-directive', none, Place,
           '`~w` was still running when the run was stopped'-[Text], 'check that it terminates'),
    throw(ilp(interrupted)).
directive_error(ilp(Other), _, _) :-
    !,
    throw(ilp(Other)).
directive_error(Error, Goal, Place) :-
    message_text(Error, Cause),
    brief(Goal, Text),
    (   Error = error(resource_error(_), _)
    ->  Help = 'look for recursion without a base case'
    ;   Help = 'correct or remove the directive'
    ),
    refuse('directive-error', Place, 'in the directive `~w`: ~w'-[Text, Cause], Help).

% SWI-Prolog's own loader only prints its errors.
:- multifile user:message_hook/3.
user:message_hook(Message, Kind, _) :-
    dialect(_),
    memberchk(Kind, [error, warning]),
    (   ( Message = ignored_weak_import(_, _) ; Message = singletons(_, _) )
    ->  true
    ;   message_place(Message, Place),
        message_text(Message, Text),
        notice(Kind, prolog, Place-Text, Place, Text, 'correct the clause or directive here')
    ).

message_place(Message, Place) :-
    (   Message = error(syntax_error(_), file(File, Line, Offset, _))
    ->  Column is Offset + 1, Place = at(File, Line, Column)
    ;   prolog_load_context(source, _), source_location(File, Line)
    ->  Place = at(File, Line, 0)
    ;   current_place(Place)
    ).
