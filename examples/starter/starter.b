% A task to start from: which animals are birds?
% Replace the facts and modes below with yours. The positive examples are in
% starter.f and the negative ones in starter.n.

% The predicate to learn. `+animal` says that its argument is given, and of the type `animal`.
:- modeh(1, bird(+animal)).

% What rules may say. `+type` is a value that the rule already has, `-type` a new one, and
% `#type` a constant. The first argument is 1 if a call has one answer, and `*` if it has several.
:- modeb(1, lays_eggs(+animal)).
:- modeb(1, flies(+animal)).
:- modeb(1, legs(+animal, #count)).
:- modeb(*, eats(+animal, -food)).
:- modeb(1, plant(+food)).
:- modeb(1, grams(+animal, -mass)).
:- modeb(1, +mass >= #mass).                 % the learner finds the threshold

% Which of them may define the target. With no determinations, all may.
:- determination(bird/1, lays_eggs/1).
:- determination(bird/1, flies/1).
:- determination(bird/1, legs/2).
:- determination(bird/1, eats/2).
:- determination(bird/1, plant/1).
:- determination(bird/1, grams/2).
:- determination(bird/1, (>=)/2).

:- set(clauselength, 4).                     % the most literals in a rule, with its head
:- set(noise, 0).                            % the most negatives that a rule may cover

% How a predicate reads in English.
english(bird(Animal), [Animal, is, a, bird]).
english(lays_eggs(Animal), [Animal, lays, eggs]).
english(legs(Animal, Count), [Animal, has, Count, legs]).

% Background knowledge is any Prolog: rules...
legs(Animal, Count) :- animal(Animal, Count, _).
grams(Animal, Grams) :- animal(Animal, _, Grams).

% ...and facts. Quote a name that starts with a capital or a digit, as in 'BRCA1'.
% animal(Animal, Legs, Grams)
animal(sparrow, 2, 30).
animal(eagle, 2, 4500).
animal(penguin, 2, 5000).
animal(ostrich, 2, 110000).
animal(duck, 2, 1100).
animal(bat, 2, 20).
animal(human, 2, 70000).
animal(kangaroo, 2, 50000).
animal(platypus, 4, 1500).
animal(turtle, 4, 140000).
animal(bee, 6, 0.1).
animal(cat, 4, 4000).

lays_eggs(sparrow). lays_eggs(eagle). lays_eggs(penguin). lays_eggs(ostrich).
lays_eggs(duck). lays_eggs(platypus). lays_eggs(turtle). lays_eggs(bee).

flies(sparrow). flies(eagle). flies(duck). flies(bat). flies(bee).

eats(sparrow, seeds). eats(sparrow, insects). eats(eagle, fish). eats(penguin, fish).
eats(ostrich, seeds). eats(duck, grass). eats(bat, insects). eats(human, seeds).
eats(human, fish). eats(kangaroo, grass). eats(platypus, insects). eats(turtle, grass).
eats(bee, nectar). eats(cat, fish).

plant(seeds). plant(grass). plant(nectar).
