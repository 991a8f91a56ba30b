watches(Viewer, Film) :- likes(Viewer, Genre), genre(Film, Genre), plan(Viewer, premium).
watches(Viewer, Film) :- speaks(Viewer, Language), language(Film, Language), awarded(Film).
watches(Viewer, Film) :- age(Viewer, Years), at_most(Years, 25), genre(Film, g0).
