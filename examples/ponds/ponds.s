% Made-up ponds, in ACE's models form. What becomes of each pond's water?
classes([clear, green, muddy]).

typed_language(yes).
type(lives(animal, species)).
type(large(animal)).
type(is_eaten(animal)).
type(diet(species, food)).

rmode(3: (lives(-Animal, -Species), diet(Species, #[algae, roots, animals]))).
rmode(large(+Animal)).
rmode(is_eaten(+Animal)).
