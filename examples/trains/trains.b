% Which trains go east? The ten trains of Larson and Michalski (1977).

:- modeh(1, eastbound(+train)).
:- modeb(*, has_car(+train, -car)).
:- modeb(1, short(+car)).
:- modeb(1, long(+car)).
:- modeb(1, closed(+car)).
:- modeb(1, open_top(+car)).
:- modeb(1, shape(+car, #shape)).
:- modeb(1, wheels(+car, #count)).
:- modeb(1, load(+car, #shape, #count)).

:- determination(eastbound/1, has_car/2).
:- determination(eastbound/1, short/1).
:- determination(eastbound/1, long/1).
:- determination(eastbound/1, closed/1).
:- determination(eastbound/1, open_top/1).
:- determination(eastbound/1, shape/2).
:- determination(eastbound/1, wheels/2).
:- determination(eastbound/1, load/3).

has_car(Train, Car) :- car(Car, Train, _, _, _, _, _).
shape(Car, Shape) :- car(Car, _, Shape, _, _, _, _).
short(Car) :- car(Car, _, _, short, _, _, _).
long(Car) :- car(Car, _, _, long, _, _, _).
open_top(Car) :- car(Car, _, _, _, none, _, _).
closed(Car) :- car(Car, _, _, _, Roof, _, _), Roof \== none.
wheels(Car, Count) :- car(Car, _, _, _, _, Count, _).
load(Car, Shape, Count) :- car(Car, _, _, _, _, _, Count-Shape).

english(has_car(Train, Car), [Train, has, Car]).
english(open_top(Car), [Car, 'has an open top']).
english(wheels(Car, Count), [Car, has, Count, wheels]).
english(load(Car, Shape, Count), [Car, carries, Count, 'of the shape', Shape]).

% car(Car, Train, Shape, Length, Roof, Wheels, Load)
car(car1a, east1, rectangle, long, none, 2, 3-rectangle).
car(car1b, east1, rectangle, short, peaked, 2, 1-triangle).
car(car1c, east1, rectangle, long, none, 3, 1-hexagon).
car(car1d, east1, rectangle, short, none, 2, 1-circle).
car(car2a, east2, u_shaped, short, none, 2, 1-triangle).
car(car2b, east2, bucket, short, none, 2, 1-rectangle).
car(car2c, east2, rectangle, short, flat, 2, 2-circle).
car(car3a, east3, rectangle, short, none, 2, 1-circle).
car(car3b, east3, hexagon, short, flat, 2, 1-triangle).
car(car3c, east3, rectangle, long, flat, 3, 1-triangle).
car(car4a, east4, bucket, short, none, 2, 1-triangle).
car(car4b, east4, double, short, none, 2, 1-triangle).
car(car4c, east4, ellipse, short, arc, 2, 1-rectangle).
car(car4d, east4, rectangle, short, none, 2, 1-rectangle).
car(car5a, east5, double, short, none, 2, 1-triangle).
car(car5b, east5, rectangle, long, flat, 3, 1-rectangle).
car(car5c, east5, rectangle, short, flat, 2, 1-circle).
car(car6a, west6, rectangle, long, flat, 2, 3-circle).
car(car6b, west6, rectangle, short, none, 2, 1-triangle).
car(car7a, west7, double, short, none, 2, 1-circle).
car(car7b, west7, u_shaped, short, none, 2, 1-triangle).
car(car7c, west7, rectangle, long, jagged, 2, 0-nothing).
car(car8a, west8, rectangle, long, flat, 3, 1-rectangle).
car(car8b, west8, u_shaped, short, none, 2, 1-circle).
car(car9a, west9, bucket, short, none, 2, 1-circle).
car(car9b, west9, rectangle, long, jagged, 2, 1-rectangle).
car(car9c, west9, rectangle, short, none, 2, 1-rectangle).
car(car9d, west9, bucket, short, none, 2, 1-circle).
car(car10a, west10, u_shaped, short, none, 2, 1-rectangle).
car(car10b, west10, rectangle, long, none, 2, 2-rectangle).
