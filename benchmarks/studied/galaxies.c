/* Measures the angular two-point correlation function of a mock galaxy survey.
 * args: 9400
 * quick: 1900
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NBIN 16
#define NJK 8
#define DEG (M_PI/180.)
#define RAMAX 40.
#define DECMAX 15.

typedef struct {
  int n;
  double *x, *y, *z;
  int *jk;              /* jackknife stripe */
} cat_t;

typedef struct {
  long all[NBIN];
  long touch[NJK][NBIN]; /* pairs with a member in the stripe */
} pairs_t;

double edge[NBIN+1], cosedge[NBIN+1];

void cat_alloc(cat_t *c, int nmax)
{
  c->n=0;
  c->x=malloc(3*sizeof(double)*nmax);
  c->jk=malloc(sizeof(int)*nmax);
  if(!c->x || !c->jk) {
    fprintf(stderr,"cannot hold %d objects\n",nmax);
    exit(1);
  }
  c->y=c->x+nmax;
  c->z=c->y+nmax;
}

void cat_add(cat_t *c, double ra, double dec)
{
  if(ra<0 || ra>=RAMAX || fabs(dec)>DECMAX) return;
  if(hypot(ra-12.,dec-4.)<1.5) return;   /* bright star mask */
  c->x[c->n]=cos(dec*DEG)*cos(ra*DEG);
  c->y[c->n]=cos(dec*DEG)*sin(ra*DEG);
  c->z[c->n]=sin(dec*DEG);
  c->jk[c->n++]=(int)(ra/RAMAX*NJK);
}

void sky_point(double *ra, double *dec)
{
  *ra=RAMAX*drand48();
  *dec=asin((2*drand48()-1)*sin(DECMAX*DEG))/DEG;
}

void count(const cat_t *a, const cat_t *b, pairs_t *p)
{
  int i,j,k;
  for(i=0;i<a->n;i++) {
    for(j=(a==b ? i+1 : 0);j<b->n;j++) {
      double mu=a->x[i]*b->x[j]+a->y[i]*b->y[j]+a->z[i]*b->z[j];
      if(mu<=cosedge[NBIN] || mu>cosedge[0]) continue;
      for(k=NBIN-1;mu>cosedge[k];k--);
      p->all[k]++;
      p->touch[a->jk[i]][k]++;
      if(b->jk[j]!=a->jk[i]) p->touch[b->jk[j]][k]++;
    }
  }
}

double kept(const cat_t *c, int drop)
{
  int i,n=0;
  for(i=0;i<c->n;i++) n+=c->jk[i]!=drop;
  return n;
}

double npairs(const pairs_t *p, int k, int drop)
{
  return p->all[k]-(drop<0 ? 0 : p->touch[drop][k]);
}

int main(int argc, char **argv)
{
  static pairs_t DD,DR,RR;
  cat_t gal,ran;
  double ra,dec,w[NJK+1];
  int k,m,ngal=argc>1 ? atoi(argv[1]) : 2000;

  if(ngal<100) ngal=100;
  srand48(4242);
  for(k=0;k<=NBIN;k++) {
    edge[k]=0.05*pow(160.,(double)k/NBIN);
    cosedge[k]=cos(edge[k]*DEG);
  }
  cat_alloc(&gal,ngal);
  cat_alloc(&ran,2*ngal);
  while(gal.n<ngal) {
    sky_point(&ra,&dec);
    for(m=1+(int)(-6*log(1-drand48()));m>0 && gal.n<ngal;m--) {
      double r=1.5*pow(drand48(),2), phi=2*M_PI*drand48();
      cat_add(&gal,ra+r*cos(phi)/cos(dec*DEG),dec+r*sin(phi));
    }
  }
  while(ran.n<2*ngal) {
    sky_point(&ra,&dec);
    cat_add(&ran,ra,dec);
  }

  printf("# DD\n"); count(&gal,&gal,&DD);
  printf("# DR\n"); count(&gal,&ran,&DR);
  printf("# RR\n"); count(&ran,&ran,&RR);

  printf("# theta  DD  DR  RR  w  sigma\n");
  for(k=0;k<NBIN;k++) {
    double var=0;
    for(m=-1;m<NJK;m++) {   /* Landy-Szalay; m=-1 is the full sample */
      double nd=kept(&gal,m), nr=kept(&ran,m);
      double dd=npairs(&DD,k,m)/(nd*(nd-1)/2), dr=npairs(&DR,k,m)/(nd*nr);
      double rr=npairs(&RR,k,m)/(nr*(nr-1)/2);
      w[m+1]=rr>0 ? (dd-2*dr+rr)/rr : 0;
      var+=(w[m+1]-w[0])*(w[m+1]-w[0]);
    }
    printf("%7.4f %9ld %9ld %9ld %9.5f %8.5f\n",sqrt(edge[k]*edge[k+1]),
           DD.all[k],DR.all[k],RR.all[k],w[0],sqrt(var*(NJK-1)/NJK));
  }
  free(gal.x); free(gal.jk);
  free(ran.x); free(ran.jk);
  return 0;
}
