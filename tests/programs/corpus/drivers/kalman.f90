! The reference BLAS and LAPACK: a Kalman filter that tracks position and velocity in three
! dimensions.  usage: kalman STEPS
program kalman
  implicit none
  integer, parameter :: n = 6, m = 3
  double precision :: f(n, n) = 0, q(n, n) = 0, p(n, n) = 0, h(m, n) = 0, r(m, m) = 0, x(n) = 0
  double precision :: fp(n, n), hp(m, n), gain(m, n), s(m, m), predicted(n), seen(m), total = 0
  integer :: steps, step, i, status
  character(16) :: argument

  call get_command_argument(1, argument)
  read (argument, *) steps
  do i = 1, n
    f(i, i) = 1
    p(i, i) = 10
    q(i, i) = 0.01d0
  end do
  do i = 1, m
    f(i, i + m) = 0.1d0
    h(i, i) = 1
    r(i, i) = 0.5d0
  end do

  do step = 1, steps
    call dgemv('N', n, n, 1d0, f, n, x, 1, 0d0, predicted, 1)
    call dgemm('N', 'N', n, n, n, 1d0, f, n, p, n, 0d0, fp, n)
    call dcopy(n * n, q, 1, p, 1)
    call dgemm('N', 'T', n, n, n, 1d0, fp, n, f, n, 1d0, p, n)

    do i = 1, m
      seen(i) = abs(mod(step, 400 * i) - 200 * i) / 10d0 + mod(step * (5 + 2 * i), 23) / 23d0
    end do
    call dgemv('N', m, n, -1d0, h, m, predicted, 1, 1d0, seen, 1)
    call dgemm('N', 'N', m, n, n, 1d0, h, m, p, n, 0d0, hp, m)
    call dcopy(m * m, r, 1, s, 1)
    call dgemm('N', 'T', m, m, n, 1d0, hp, m, h, m, 1d0, s, m)
    call dpotrf2('L', m, s, m, status)
    if (status /= 0) error stop 'the covariance is not positive definite'
    call dcopy(m * n, hp, 1, gain, 1)
    call dpotrs('L', m, n, s, m, gain, m, status)

    call dgemv('T', m, n, 1d0, gain, m, seen, 1, 0d0, x, 1)
    call daxpy(n, 1d0, predicted, 1, x, 1)
    call dgemm('T', 'N', n, n, m, -1d0, gain, m, hp, m, 1d0, p, n)
    p = (p + transpose(p)) / 2
    total = total + sum(x)
  end do
  print '(7f12.5)', x, total / steps
end program
