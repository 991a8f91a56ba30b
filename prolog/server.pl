:- module(ilp_server, [serve/3]).
:- set_module(base(system)).
:- use_module(analyse).
:- use_module(answer).
:- use_module(clauses).
:- use_module(dialect).
:- use_module(example_files).
:- use_module(examples).
:- use_module(facts).
:- use_module(guard).
:- use_module(hooks).
:- use_module(images).
:- use_module(intern).
:- use_module(limits).
:- use_module(load).
:- use_module(modes).
:- use_module(notices).
:- use_module(programs).
:- use_module(prove).
:- use_module(requests).
:- use_module(reserved).
:- use_module(sample).
:- use_module(saturate).
:- use_module(selection).
:- use_module(source).
:- use_module(survey).
:- use_module(trust).
:- use_module(wire).
:- autoload(ace, [load_ace/5, define_mode_predicates/0, background_text/1]).
:- autoload(ace_cases, [kb_examples/1]).
:- autoload(ace_constants, [discretized_values/2, generate_constants/2]).
:- autoload(ace_modes, [ace_bias/1]).
:- autoload(aggregates, [aggregate_goals/7]).
:- autoload(check, [ mode_places/1, definitions/1, repeated_examples/2, unknown_examples/3,
                     ill_typed/3, faulty_templates/1 ]).
:- autoload(english, [clause_readings/2, literal_bounds/2]).
:- autoload(explain, [explanation/5]).
:- autoload(model, [read_model/3, model_entries/5, conclusions/3]).
:- autoload(opening, [may_open/3]).
:- autoload(probe, [probe/5, probed_texts/2, forget_probe/0]).
:- autoload(query, [query_effects/4, query_answers/6, examples_named/3, fitting_modes/2, defined_names/1]).
:- autoload(terms, [text_terms/3]).
:- autoload(theory, [read_theory/3, clause_patterns/2]).
:- autoload(values, [target_kind/3, take_values/5, class_links/2, slot_of_argument/3]).

/** <module> The loop that answers Python

A request is a goal of this module. If it has a variable, the reply holds that
variable's value. A reply is [Status, Value, Inferences, Numbers, Notices].
*/

%!  serve(+RequestFile, +ReplyFile, +IsTrusted) is det.
serve(RequestFile, ReplyFile, IsTrusted) :-
    open(RequestFile, read, In, [encoding(utf8), bom(false), alias(ilp_requests)]),
    open(ReplyFile, write, Out, [encoding(utf8), alias(ilp_replies)]),
    set_stream(user_output, encoding(utf8)),
    set_stream(user_output, alias(user_error)),
    set_prolog_flag(debug_on_error, false),
    set_random(seed(0)),
    forbid_halt,
    ( IsTrusted == true -> true ; distrust ),
    watch_reading,
    nb_setval(ilp_busy, false),
    on_signal(usr1, _, interrupt),
    set_limits(1 000 000 000, 1 000 000 000),
    repeat,
    read_request(In, Request),
    (   Request == end_of_file
    ->  !
    ;   answer(Request, Reply),
        flush_output(user_output),
        write_reply(Out, Reply),
        fail
    ).

interrupt(_) :-
    ( nb_getval(ilp_busy, true) -> throw(ilp(interrupted)) ; true ).

answer(Request, [Status, Value, Inferences, Numbers, Notices]) :-
    ( is_postponed(_), \+ needs_no_facts(Request) -> load_postponed ; true ),
    statistics(inferences, Before),
    catch(run(Request, Status, Value), Error,
          ( nb_setval(ilp_busy, false), failure(Error, Status, Value) )),
    statistics(inferences, After),
    Inferences is After - Before,
    number_count(Numbers),
    take_notices(Notices).

run(Request, Status, Value) :-
    term_variables(Request, Variables),
    nb_setval(ilp_busy, true),
    ( call(Request) -> Status = ok ; Status = failed ),
    nb_setval(ilp_busy, false),
    ( Variables = [Value] -> true ; Value = Variables ).

failure(ilp(refused(Diagnostic)), refused, Diagnostic) :-
    !.
failure(ilp(interrupted), interrupted, []) :-
    !.
failure(ilp(halted), refused, [error, halt, 'the background called `halt`', 'remove the call to `halt`', none]) :-
    !.
failure(error(domain_error(compound_non_zero_arity, Term), _), refused,
        [error, syntax, Text, 'give it an argument, or leave the brackets out', none]) :-
    !,
    format(atom(Text), '`~q` has empty brackets', [Term]).
failure(Error, raised, Text) :-
    message_text(Error, Text).

:- public forget_runs/0, predicate_names/1, prolog_version/1, settings/1.

% After this, a run does the same work as the first one did.
forget_runs :-
    forget_ids,
    forget_notices,
    forget_costs,
    abolish_all_tables.

predicate_names(Names) :-
    findall(Name, current_predicate(user:Name/_), Names).

prolog_version(Version) :-
    current_prolog_flag(version_data, swi(Major, Minor, Patch, _)),
    atomic_list_concat([Major, Minor, Patch], '.', Version).

settings(Settings) :-
    findall([Name, Value, Place], declared(set(Name, Value), Place), Settings).
