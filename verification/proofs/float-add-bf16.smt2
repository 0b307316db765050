; Solvers have no bf16, but it is the upper half of an f32, and so is the point halfway between two
; of them. The exact sum passes such a point if, and only if, the f32 sum that is rounded away from
; zero does; and it reaches the point if, and only if, the one rounded towards zero does.

(define-sort Magnitude () (_ BitVec 15))
(define-fun float ((x (_ BitVec 16))) Float32 ((_ to_fp 8 24) (concat x #x0000)))
(define-fun halfway_above ((m Magnitude)) Float32 ((_ to_fp 8 24) (concat #b0 (concat m #x8000))))
(define-fun our_nan () (_ BitVec 16) #x7fff)
(define-fun zero () Magnitude (_ bv0 15))
(define-fun one () Magnitude (_ bv1 15))
(define-fun infinity () Magnitude ((_ extract 14 0) #x7f80))

(define-fun upward () Float32 (fp.add RTP (float a) (float b)))
(define-fun downward () Float32 (fp.add RTN (float a) (float b)))
; `upward` has the sign that rounding to nearest gives, even if it is a zero.
(define-fun is_negative () Bool (fp.isNegative upward))
(define-fun towards_zero () Float32 (fp.abs (ite is_negative upward downward)))
(define-fun away_from_zero () Float32 (fp.abs (ite is_negative downward upward)))

; A tie goes up from an odd magnitude only.
(define-fun rounds_above ((m Magnitude)) Bool
  (ite (= ((_ extract 0 0) m) #b1)
    (fp.geq towards_zero (halfway_above m))
    (fp.gt away_from_zero (halfway_above m))))

(define-fun correct_sum () Bool
  (let ((m ((_ extract 14 0) sum)))
    (ite (fp.isNaN upward)
      (= sum our_nan)
      (and (= (fp.isNegative (float sum)) is_negative)
           (bvule m infinity)
           (or (= m zero) (rounds_above (bvsub m one)))
           (or (= m infinity) (not (rounds_above m)))))))

(define-fun is_a_tie () Bool
  (and (= upward downward) (fp.isNormal upward) (= upward (halfway_above ((_ extract 14 0) sum)))))
