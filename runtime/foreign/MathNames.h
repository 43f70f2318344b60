// The functions of math.h that only compute, which the compiler's table has too. Each also has the
// suffixes `f` and `l`. Not `lgamma`, which sets `signgam`.
#ifndef SPECC_RUNTIME_FOREIGN_MATHNAMES_H
#define SPECC_RUNTIME_FOREIGN_MATHNAMES_H

#define SPECC_MATH_NAMES                                                                           \
  "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp "               \
  "exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp "                \
  "llrint llround log log10 log1p log2 logb lrint lround nearbyint nextafter nexttoward pow "      \
  "remainder rint round roundeven scalbln scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn "    \
  "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj "   \
  "creal csin csinh csqrt ctan ctanh"

#endif
