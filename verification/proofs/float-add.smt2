; The sum is that of SMT-LIB, rounded to nearest with ties to even. On floats, `=` tells the two
; zeros apart, and takes all NaNs as one.

(define-sort Bits () (_ BitVec `BITS`))
(define-sort Float () (_ FloatingPoint `EXPONENT` `PRECISION`))
(define-fun float ((x Bits)) Float ((_ to_fp `EXPONENT` `PRECISION`) x))
(define-fun all_but_sign () Bits (bvlshr (bvnot (_ bv0 `BITS`)) (_ bv1 `BITS`)))
(define-fun our_nan () Bits all_but_sign)

(define-fun is_ordered () Bool (bvuge (bvand a all_but_sign) (bvand b all_but_sign)))

; `fp.add` commutes. So it halves the work to hold only ordered operands against it, and to show
; that the others give the same bits as when they are swapped into order.
(define-fun correct_sum () Bool
  (ite is_ordered
    (and (= (float sum) (fp.add RNE (float a) (float b)))
         (=> (fp.isNaN (float sum)) (= sum our_nan)))
    (= sum swapped_sum)))

(define-fun case () (_ BitVec 16) (ite is_ordered case_number #xffff))

(define-fun cancels () Bool
  (and is_ordered (fp.isNormal (float a)) (fp.isNormal (float b)) (fp.isSubnormal (float sum))))
