; Of these formats, solvers have only f16 and f32. But bf16 is the upper half of an f32, e5m2 is the
; upper half of an f16, and e4m3 is 256 times an f16 whose exponent has a leading zero. With a one
; in the place of the first bit that it lacks, a code gives the point halfway to the next.

(define-fun f32 ((x (_ BitVec 32))) Float32 ((_ to_fp 8 24) x))
(define-fun f16 ((x (_ BitVec 16))) Float32 ((_ to_fp 8 24) RNE ((_ to_fp 5 11) x)))
(define-fun bf16 ((x (_ BitVec 16)) (half (_ BitVec 1))) Float32
  (f32 (concat x (concat half (_ bv0 15)))))
(define-fun e5m2 ((x (_ BitVec 8)) (half (_ BitVec 1))) Float32
  (f16 (concat x (concat half (_ bv0 7)))))
(define-fun e4m3 ((x (_ BitVec 8)) (half (_ BitVec 1))) Float32
  (let ((sign ((_ extract 7 7) x)) (magnitude ((_ extract 6 0) x)))
    (ite (= magnitude #b1111111)
      (_ NaN 8 24)
      (fp.mul RNE
        ((_ to_fp 8 24) RNE 256.0)
        (f16 (concat (concat sign #b0) (concat magnitude (concat half (_ bv0 6)))))))))

(define-fun code8 () (_ BitVec 8) ((_ extract 7 0) narrow_in))
(define-fun code16 () (_ BitVec 16) ((_ extract 15 0) narrow_in))
(define-fun wide () Float32 (f32 ((_ extract 31 0) wide_in)))

(define-fun lanes_alike () Bool (= is_alike #b1111))

; On floats, `=` tells the two zeros apart, and takes all NaNs as one.
(define-fun widens_f16 () Bool (= (f32 from_f16) (f16 code16)))
(define-fun widens_bf16 () Bool (= (f32 from_bf16) (bf16 code16 #b0)))
(define-fun widens_e5m2 () Bool (= (f32 from_e5m2) (e5m2 code8 #b0)))
(define-fun widens_e4m3 () Bool (= (f32 from_e4m3) (e4m3 code8 #b0)))

; Whether the magnitude of `wide` lies between the points halfway to a code's neighbours. An even
; code takes the ties, and the last code takes all that is beyond it.
(define-fun rounds_to
  ((below Float32) (above Float32) (is_even Bool) (is_first Bool) (is_last Bool)) Bool
  (and (or is_first (fp.lt below (fp.abs wide)) (and is_even (fp.eq below (fp.abs wide))))
       (or is_last (fp.lt (fp.abs wide) above) (and is_even (fp.eq (fp.abs wide) above)))))

(define-fun narrows_f16 () Bool
  (ite (fp.isNaN wide)
    (= to_f16 #x7fff)
    (= ((_ to_fp 5 11) to_f16) ((_ to_fp 5 11) RNE wide))))

; The last code is infinity.
(define-fun narrows_bf16 () Bool
  (let ((m (bvand to_bf16 #x7fff)) (last #x7f80))
    (ite (fp.isNaN wide)
      (= to_bf16 #x7fff)
      (and (= (fp.isNegative wide) (bvuge to_bf16 #x8000))
           (bvule m last)
           (rounds_to (bf16 (bvsub m #x0001) #b1) (bf16 m #b1)
             (= (bvand m #x0001) #x0000) (= m #x0000) (= m last))))))

; In the FP8 formats the last code is the largest finite one, so they saturate.
(define-fun narrows_e5m2 () Bool
  (let ((m (bvand to_e5m2 #x7f)) (last #x7b))
    (ite (fp.isNaN wide)
      (= to_e5m2 #x7f)
      (and (= (fp.isNegative wide) (bvuge to_e5m2 #x80))
           (bvule m last)
           (rounds_to (e5m2 (bvsub m #x01) #b1) (e5m2 m #b1)
             (= (bvand m #x01) #x00) (= m #x00) (= m last))))))

(define-fun narrows_e4m3 () Bool
  (let ((m (bvand to_e4m3 #x7f)) (last #x7e))
    (ite (fp.isNaN wide)
      (= to_e4m3 #x7f)
      (and (= (fp.isNegative wide) (bvuge to_e4m3 #x80))
           (bvule m last)
           (rounds_to (e4m3 (bvsub m #x01) #b1) (e4m3 m #b1)
             (= (bvand m #x01) #x00) (= m #x00) (= m last))))))

; The covers also hold the definitions to known values: a widened code, and a narrowed tie.
(define-fun known_f16 () Bool
  (and (= code16 #x7bff) (= (f32 from_f16) ((_ to_fp 8 24) RNE 65504.0))
       (= wide ((_ to_fp 8 24) RNE 2049.0)) (= to_f16 #x6800)))
(define-fun known_bf16 () Bool
  (and (= code16 #x4380) (= (f32 from_bf16) ((_ to_fp 8 24) RNE 256.0))
       (= wide ((_ to_fp 8 24) RNE 257.0)) (= to_bf16 #x4380)))
(define-fun known_e5m2 () Bool
  (and (= code8 #x7b) (= (f32 from_e5m2) ((_ to_fp 8 24) RNE 57344.0))
       (= wide ((_ to_fp 8 24) RNE 9.0)) (= to_e5m2 #x48)))
(define-fun known_e4m3 () Bool
  (and (= code8 #x7e) (= (f32 from_e4m3) ((_ to_fp 8 24) RNE 448.0))
       (= wide ((_ to_fp 8 24) RNE 17.0)) (= to_e4m3 #x58)))
