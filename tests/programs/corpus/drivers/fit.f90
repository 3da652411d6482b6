! MINPACK: fits a four-parameter peak to each of many spectra, and solves a small nonlinear
! system for each.  usage: fit SPECTRA
module models
  implicit none
  integer, parameter :: points = 24, unknowns = 4, equations = 6
  double precision :: observed(points), load
contains
  pure double precision function peak(p, i)
    double precision, intent(in) :: p(unknowns)
    integer, intent(in) :: i
    peak = p(1) / (1 + ((i - p(2)) / p(3))**2) + p(4)
  end function

  subroutine misfit(m, n, p, residual, flag)
    integer :: m, n, flag, i
    double precision :: p(n), residual(m)
    do i = 1, m
      residual(i) = peak(p, i) - observed(i)
    end do
  end subroutine

  ! Broyden's tridiagonal system.
  subroutine balance(n, x, residual, flag)
    integer :: n, flag, i
    double precision :: x(n), residual(n)
    do i = 1, n
      residual(i) = (3 - 2 * x(i)) * x(i) + load
      if (i > 1) residual(i) = residual(i) - x(i - 1)
      if (i < n) residual(i) = residual(i) - 2 * x(i + 1)
    end do
  end subroutine
end module

program fit
  use models
  implicit none
  integer, parameter :: room = 200
  double precision :: truth(unknowns), p(unknowns), x(equations), residual(points), work(room)
  double precision :: centres = 0, roots = 0
  integer :: spectra, spectrum, i, status, pivots(unknowns)
  character(16) :: argument

  call get_command_argument(1, argument)
  read (argument, *) spectra
  do spectrum = 1, spectra
    truth = [5d0 + mod(spectrum, 7), 10d0 + mod(spectrum, 5), 2d0 + mod(spectrum, 3), 1d0]
    do i = 1, points
      observed(i) = peak(truth, i) + mod(spectrum * 31 + i * i * 17, 101) / 500d0
    end do
    p = [6d0, 12d0, 3d0, 0.5d0]
    call lmdif1(misfit, points, unknowns, p, residual, 1d-10, status, pivots, work, room)
    if (status == 0) error stop 'lmdif1 refused its input'
    centres = centres + p(2)

    load = 1 + mod(spectrum, 13) / 10d0
    x = -1
    call hybrd1(balance, equations, x, residual, 1d-10, status, work, room)
    if (status == 0) error stop 'hybrd1 refused its input'
    roots = roots + sum(x)
  end do
  print '(2f12.5)', centres / spectra, roots / spectra
end program
