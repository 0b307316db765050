; What `c` must be, given `a` and `b`. The codes are those of `docs/protocol.md`.

(define-sort Element () (_ BitVec 64))

(define-fun is_add () Bool (= operation #x0))
(define-fun is_min () Bool (= operation #x1))
(define-fun is_max () Bool (= operation #x2))
(define-fun is_and () Bool (= operation #x3))
(define-fun is_or () Bool (= operation #x4))
(define-fun is_xor () Bool (= operation #x5))
(define-fun is_first () Bool (= first #b1))

(define-fun on_integers () Bool (and (bvult data_type #x8) (bvule operation #x5)))
(define-fun on_floats () Bool (and (bvuge data_type #x8) (= is_built #b1) (or is_min is_max)))
(define-fun is_signed () Bool (= ((_ extract 0 0) data_type) #b0))

; Solvers lack three of the formats. But bf16 is the upper half of an f32, e5m2 is the upper half of
; an f16, and e4m3 is 256 times an f16 whose exponent has a leading zero: the order is the same.
(define-fun f16 ((x (_ BitVec 16))) Float64 ((_ to_fp 11 53) RNE ((_ to_fp 5 11) x)))
(define-fun f32 ((x (_ BitVec 32))) Float64 ((_ to_fp 11 53) RNE ((_ to_fp 8 24) x)))
(define-fun e4m3 ((x Element)) Float64
  (ite (= ((_ extract 62 56) x) #b1111111)
    (_ NaN 11 53)
    (f16 (concat (concat ((_ extract 63 63) x) #b0) ((_ extract 62 49) x)))))
(define-fun float ((x Element)) Float64
  (ite (or (= data_type #x8) (= data_type #xd)) (f16 ((_ extract 63 48) x))
  (ite (or (= data_type #x9) (= data_type #xa)) (f32 ((_ extract 63 32) x))
  (ite (= data_type #xc) (e4m3 x)
    ((_ to_fp 11 53) x)))))

(define-fun our_nan () Element (bvand ones #x7fffffffffffffff))
(define-fun is_nan ((x Element)) Bool (fp.isNaN (float x)))
(define-fun float_less ((x Element) (y Element)) Bool
  (or (fp.lt (float x) (float y))
      (and (= (float x) (_ -zero 11 53)) (= (float y) (_ +zero 11 53)))))
(define-fun integer_less ((x Element) (y Element)) Bool (ite is_signed (bvslt x y) (bvult x y)))

(define-fun float_min_max () Bool
  (=> on_floats (not is_first)
    (= c (ite (and (is_nan a) (is_nan b)) our_nan
         (ite (is_nan a) b
         (ite (is_nan b) a
         (ite (ite is_min (float_less a b) (float_less b a)) a b)))))))

(define-fun integer_operations () Bool
  (=> on_integers (not is_first)
    (= c (ite is_add (bvadd a b)
         (ite is_and (bvand a b)
         (ite is_or (bvor a b)
         (ite is_xor (bvxor a b)
         (ite (ite is_min (integer_less a b) (integer_less b a)) a b))))))))

(define-fun fold_of_one () Bool
  (=> (or on_integers on_floats) is_first (= c (ite (and on_floats (is_nan b)) our_nan b))))

(define-fun two_zeros () Bool
  (and on_floats (not is_first) (fp.isZero (float a)) (fp.isZero (float b)) (distinct a b)))
(define-fun sum_wraps () Bool (and on_integers (not is_first) is_add (bvult c a)))
(define-fun lone_nan () Bool (and on_floats is_first (is_nan b) (distinct b c)))
