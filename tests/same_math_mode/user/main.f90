! As main.c, in a loop that gfortran gives to a vector routine.
program main
  integer(8), volatile :: given(64) = -1
  real(8) :: x(64)
  x = transfer(given, x)
  x = exp(x)
  if (any(transfer(x, given) /= int(z'7ff8000000000000', 8))) error stop
end program
