stable(Scene) :- block(Scene, Top), colour(Top, red), on(Top, Base), shape(Base, cube).
