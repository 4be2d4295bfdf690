! The pressure and the speed of sound of a stiffened gas on a grid.
module gas
  implicit none
  type :: fluid
    real(8) :: gamma, stiffness
  end type
contains
  subroutine pressure(water, density, energy, p, sound)
    type(fluid), intent(in) :: water
    real(8), intent(in) :: density(:, :), energy(:, :)
    real(8), intent(out) :: p(:, :), sound(:, :)
    p = (water%gamma - 1) * density * energy - water%gamma * water%stiffness
    sound = sqrt(abs(water%gamma * (p + water%stiffness) / density))
  end subroutine
end module
